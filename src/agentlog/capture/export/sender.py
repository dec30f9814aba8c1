"""Sends spans in batches, through an exporter that runs only because agentlog is on.

The SDK's batch processor would hold up the exit for half a minute, log to the program's handlers, and
keep a thread running through each fork.
"""

from __future__ import annotations

import contextlib
import logging
import random
import sys
import threading
from collections import deque
from collections.abc import Callable
from contextvars import ContextVar
from threading import Thread  # Our own reference, since tests mock `threading.Thread`.

from opentelemetry.instrumentation.utils import suppress_instrumentation
from opentelemetry.sdk.trace import ReadableSpan, SpanProcessor
from opentelemetry.sdk.trace.export import SpanExporter, SpanExportResult

from agentlog.capture.export.redacted_copy import safe_to_send
from agentlog.faults import contained
from agentlog.interrupts import atomic
from agentlog.originals import os, threads_are_greenlets, time
from agentlog.ratelimit import Allowance

EXIT_SECONDS = 3.0
FORK_SECONDS = 0.5
IMPORT_SECONDS = 10.0
DEFAULTS = {"SCHEDULE_DELAY": 1000, "MAX_QUEUE_SIZE": 8192, "MAX_EXPORT_BATCH_SIZE": 512}
"""For the OTEL_BSP_* variables."""

_LIBRARIES = (
    "agentlog.capture.export", "opentelemetry.exporter", "opentelemetry.util",
    "urllib3", "requests", "grpc", "httpx2", "httpcore2", "hpack",
)  # fmt: skip
_export_errors: ContextVar[list[str] | None] = ContextVar("agentlog_export_errors", default=None)


class Sender(SpanProcessor):
    def __init__(self, load: Callable[[], Callable[[], SpanExporter]], report: Callable[[str], None]) -> None:
        self._load, self._report = load, report
        self._delay_ms, self._capacity, self._batch = (_setting(name) for name in DEFAULTS)
        self._make: Callable[[], SpanExporter] | None = None
        self._inherited: list[SpanExporter | None] = []
        self._exporter: SpanExporter | None = None
        self._is_failing = self._is_shut = False
        self._reset()
        os.register_at_fork(
            before=self._before_fork, after_in_parent=self._forked, after_in_child=self._in_child
        )

    def _reset(self) -> None:
        self._queue: deque[ReadableSpan] = deque()
        self._thread: threading.Thread | None = None
        self._starting = threading.Lock()
        # A bare lock, since setting an Event from a signal handler can deadlock.
        self._wakeup = threading.Lock()
        self._is_connecting = self._is_sending = self._is_stopping = self._has_exit_hook = False
        self._forking: set[int] = set()
        self._logged: list[str] = []
        self._waiting = Allowance(burst=2, per_second=0.05)

    def on_end(self, span: ReadableSpan) -> None:
        if self._is_shut or not (span.context and span.context.trace_flags.sampled):
            return
        with contained("queueing a span"):
            if len(self._queue) >= self._capacity:
                self._report(self._cause("spans are created faster than it accepts them"))
                return
            self._queue.append(safe_to_send(span))
            self._start()
            if len(self._queue) >= self._batch:
                self._wake_sender()
            self._flush_in_multiprocessing_child()

    def force_flush(self, timeout_millis: int = 30_000) -> bool:
        deadline = time.monotonic() + min(EXIT_SECONDS, timeout_millis / 1000)
        while self._queue or self._is_sending:
            self._start()
            # A second error means that a retry has failed too.
            if time.monotonic() > deadline or len(self._logged) > 1 or self._thread is None:
                return False
            self._wake_sender()
            threading.Event().wait(0.001)  # Under gevent, this lets the sender's greenlet run.
        return True

    def shutdown(self) -> None:
        if not self._is_shut:
            if not self.force_flush():
                self._fail(f"it did not accept them within {EXIT_SECONDS:g} s of the exit")
            self._is_shut = True
            self._stop_thread()
            if self._exporter is not None and not self._is_sending:
                with contextlib.suppress(Exception):
                    self._exporter.shutdown()

    def _flush_in_multiprocessing_child(self) -> None:
        """Its children leave without running exit hooks, and a pool's are killed once they have answered."""
        process = sys.modules.get("multiprocessing.process")
        if process is None or process.parent_process() is None:
            return
        if not self._has_exit_hook:
            from multiprocessing.util import Finalize

            self._has_exit_hook = True
            Finalize(None, self.shutdown, exitpriority=-100)
        if process.current_process().daemon and not self._is_failing and not self._waiting.wait():
            began = time.monotonic()
            if not self.force_flush():
                self._fail("it did not answer in time")
            self._waiting.spend(time.monotonic() - began)

    def _start(self) -> None:
        self._is_stopping = self._is_stopping and bool(self._forking)
        if (self._thread is None or not self._thread.is_alive()) and self._starting.acquire(blocking=False):
            try:
                if self._forking:
                    return
                self._exporter = self._exporter or self._connect()
                self._wakeup = threading.Lock()
                self._wakeup.acquire()
                thread = Thread(target=self._run, name="agentlog-export", daemon=True)
                thread.start()
                self._thread = thread
            except Exception as error:
                self._fail(f"the exporter did not start: {error}")
                self._is_shut = self._make is None
            finally:
                self._starting.release()

    def _connect(self) -> SpanExporter:
        """Not at start-up, since gevent must patch ssl before an HTTP client imports it."""
        token, self._is_connecting = _export_errors.set([]), True
        try:
            if self._make is not None:
                return self._make()
            make = self._load()
            _keep_apart_from_program()
            exporter, self._make = make(), make
            _keep_apart_from_program()  # It imports its HTTP client only now.
            return exporter
        finally:
            self._is_connecting = False
            _export_errors.reset(token)

    def _wake_sender(self) -> None:
        with contextlib.suppress(RuntimeError):
            self._wakeup.release()

    def _run(self) -> None:
        _export_errors.set(self._logged)
        with suppress_instrumentation():
            is_last_round, queue = False, self._queue
            # A greenlet outlives a fork, and the child has a new queue and a sender of its own.
            while queue is self._queue and not (is_last_round and self._is_stopping):
                self._wakeup.acquire(timeout=0 if self._is_stopping else self._delay_ms / 1000)
                is_last_round = self._is_stopping
                # Only what is waiting now, or a busy program would never let it stop.
                for _ in range(0, len(queue), self._batch):
                    if queue is self._queue and not self._is_shut:
                        self._send()

    def _send(self) -> None:
        self._is_sending = True
        try:
            batch = [self._queue.popleft() for _ in range(min(self._batch, len(self._queue)))]
            assert self._exporter is not None
            if self._exporter.export(batch) is SpanExportResult.FAILURE:
                self._fail("the export failed")
            else:
                self._is_failing = False
        except Exception as error:
            self._fail(f"{type(error).__name__}: {error}")
        finally:
            self._logged.clear()
            self._is_sending = False

    def _fail(self, otherwise: str) -> None:
        self._is_failing = True
        self._report(self._cause(otherwise))

    def _cause(self, otherwise: str) -> str:
        return next(iter(self._logged[:1]), otherwise)

    def _stop_thread(self) -> None:
        """Sends what is waiting and ends the thread; the next span starts another.

        The exporter stays open: grpcio tears a channel down in the background, and a fork then deadlocks.
        """
        thread, was_stopping, self._is_stopping = self._thread, self._is_stopping, True
        if thread is not None and thread is not threading.current_thread() and not was_stopping:
            self._wake_sender()
            if not (self._is_failing or self._logged):
                thread.join(FORK_SECONDS)
                self._is_failing = thread.is_alive()

    @atomic
    def _before_fork(self) -> None:
        if threads_are_greenlets():
            return
        self._forking.add(threading.get_ident())
        # A child would wait for ever for the exporter's modules, if another thread were importing them.
        if self._starting.acquire(timeout=IMPORT_SECONDS):
            self._starting.release()
        self._stop_thread()

    @atomic
    def _forked(self) -> None:
        self._forking.discard(threading.get_ident())
        if self._queue and self._exporter is not None and not self._is_shut and not threads_are_greenlets():
            self._start()

    @atomic
    def _in_child(self) -> None:
        if self._is_connecting:
            self._is_shut = True
            self._report("this process was forked while the exporter was starting")
        # The parent's connection is neither to be used nor closed here.
        self._inherited.append(self._exporter)
        self._exporter, self._delay_ms = None, min(self._delay_ms, 50)
        self._reset()


def _keep_apart_from_program() -> None:
    for name, logger in logging.root.manager.loggerDict.copy().items():
        if name.startswith(_LIBRARIES) and isinstance(logger, logging.Logger):
            logger.addFilter(_is_the_programs)
    for name, module in sys.modules.copy().items():
        # The exporters draw their back-off from `random`, which would change a seeded program's numbers.
        if name.startswith("opentelemetry.exporter.otlp") and getattr(module, "random", None) is random:
            vars(module)["random"] = random.SystemRandom()


def _is_the_programs(record: logging.LogRecord) -> bool:
    errors = _export_errors.get()
    if errors is not None and record.levelno >= logging.WARNING:
        errors.append(record.getMessage())
    return errors is None


def _setting(name: str) -> int:
    given = os.environ.get(f"OTEL_BSP_{name}", "").strip()
    return max(1, int(given)) if given.isdecimal() else DEFAULTS[name]
