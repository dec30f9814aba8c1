"""Sends in batches, from a thread, to a destination that is used only because agentlog is on.

The SDK's batch processor would hold up the exit for half a minute, log to the program's handlers, and
keep a thread running through each fork.
"""

from __future__ import annotations

import contextlib
import sys
import threading
from collections.abc import Callable
from threading import Thread  # Our own reference, since tests mock `threading.Thread`.
from typing import Any, NamedTuple

from opentelemetry.instrumentation.utils import suppress_instrumentation

from agentlog.capture.export import exporter_logs
from agentlog.capture.export.backlog import Backlog
from agentlog.capture.export.destinations import Attempt, Destination
from agentlog.interrupts import atomic
from agentlog.originals import os, threads_are_greenlets, time
from agentlog.ratelimit import Allowance

EXIT_SECONDS = 3.0
FORK_SECONDS = 0.5
IMPORT_SECONDS = 10.0


class Schedule(NamedTuple):
    seconds: float
    seconds_after_fork: float
    """A forked child may leave by `os._exit`."""
    capacity: int
    batch_size: int
    exit_seconds: float = EXIT_SECONDS


class Sender:
    def __init__(
        self,
        load: Callable[[], Callable[[], Destination]],
        report: Callable[[Attempt], None],
        schedule: Schedule,
    ) -> None:
        self._load, self._report, self._schedule = load, report, schedule
        self._seconds = schedule.seconds
        self._make: Callable[[], Destination] | None = None
        self._inherited: list[Destination | None] = []
        self._destination: Destination | None = None
        self._is_stuck = self.is_shut = False
        self._reset()
        os.register_at_fork(
            before=self._before_fork, after_in_parent=self._forked, after_in_child=self._in_child
        )

    def _reset(self) -> None:
        self._backlog = Backlog(self._schedule.capacity, self._schedule.batch_size)
        self._thread: threading.Thread | None = None
        self._starting = threading.Lock()
        # A bare lock, since setting an Event from a signal handler can deadlock.
        self._wakeup = threading.Lock()
        self._is_connecting = self._is_sending = self._is_stopping = self._has_exit_hook = False
        self._forking: set[int] = set()
        self._waiting = Allowance(burst=2, per_second=0.05)

    @property
    def is_failing(self) -> bool:
        return self._is_stuck or self._backlog.problem is not None

    def add(self, item: Any, size: int) -> None:
        if self.is_shut:
            return
        if self._backlog.is_full:
            self._report(Attempt(self._backlog.problem or "they are created faster than it accepts them"))
            return
        self._backlog.add(item, size)
        self._start()
        if self._backlog.has_a_batch and not self._backlog.problem:
            self.wake()
        self._flush_in_multiprocessing_child()

    def flush(self) -> bool:
        began = time.monotonic()
        deadline = began + self._schedule.exit_seconds
        self._backlog.hurry()
        while (self._backlog.entries or self._is_sending) and not self.is_shut:
            self._start()
            now = time.monotonic()
            if self._destination and self._destination.is_starting and now < began + IMPORT_SECONDS:
                deadline = now + self._schedule.exit_seconds
            if now > deadline or self._backlog.is_hopeless_before(deadline) or self._thread is None:
                return False
            self.wake()
            threading.Event().wait(0.001)  # Under gevent, this lets the sender's greenlet run.
        return True

    def shutdown(self) -> None:
        if not self.is_shut:
            if not self.flush():
                self._fail(f"it did not accept them within {self._schedule.exit_seconds:g} s of the exit")
            self.is_shut = True
            self._stop_thread()
            if self._destination is not None and not self._is_sending:
                with contextlib.suppress(Exception), exporter_logs.caught():
                    self._destination.close()

    def wake(self) -> None:
        with contextlib.suppress(RuntimeError):
            self._wakeup.release()

    def _flush_in_multiprocessing_child(self) -> None:
        """Its children leave without running exit hooks, and a pool's are killed once they have answered."""
        process = sys.modules.get("multiprocessing.process")
        if process is None or process.parent_process() is None:
            return
        if not self._has_exit_hook:
            from multiprocessing.util import Finalize

            self._has_exit_hook = True
            Finalize(None, self.shutdown, exitpriority=-100)
        if process.current_process().daemon and not self.is_failing and not self._waiting.wait():
            began, was_starting = time.monotonic(), self._destination and self._destination.is_starting
            if not self.flush():
                self._fail("it did not answer in time")
            self._waiting.spend(0 if was_starting else time.monotonic() - began)

    def _start(self) -> None:
        self._is_stopping = self._is_stopping and bool(self._forking)
        if (self._thread is None or not self._thread.is_alive()) and self._starting.acquire(blocking=False):
            try:
                if self._forking:
                    return
                self._destination = self._destination or self._connect()
                self._wakeup = threading.Lock()
                self._wakeup.acquire()
                thread = Thread(target=self._run, name="agentlog-export", daemon=True)
                thread.start()
                self._thread = thread
            except Exception as error:
                self._fail(f"the exporter did not start: {error}")
                self.is_shut = self._make is None
            finally:
                self._starting.release()

    def _connect(self) -> Destination:
        """Not at start-up, since gevent must patch ssl before an HTTP client imports it."""
        self._is_connecting = True
        try:
            with exporter_logs.caught():
                if self._make is not None:
                    return self._make()
                make = self._load()
                exporter_logs.keep_apart_from_program()
                destination, self._make = make(), make
                exporter_logs.keep_apart_from_program()  # It may import its HTTP client only now.
                return destination
        finally:
            self._is_connecting = False

    def _run(self) -> None:
        with suppress_instrumentation():
            is_last_round, backlog = False, self._backlog
            # A greenlet outlives a fork, and the child has a new backlog and a sender of its own.
            while backlog is self._backlog and not (is_last_round and self._is_stopping):
                pause = (
                    backlog.retry_at - time.monotonic()
                    if backlog.problem and backlog.entries
                    else self._seconds
                )
                self._wakeup.acquire(timeout=0 if self._is_stopping else max(0, pause))
                is_last_round = self._is_stopping
                # Only what is waiting now, or a busy program would never let it stop.
                due = len(backlog.entries)
                while due > 0 and backlog is self._backlog and not self.is_shut:
                    if time.monotonic() < backlog.retry_at or not backlog.entries:
                        break
                    due -= self._send(backlog)
                if self.is_shut:
                    return

    def _send(self, backlog: Backlog) -> int:
        assert self._destination is not None
        self._is_sending = True
        try:
            batch = backlog.take()
            try:
                with exporter_logs.caught():
                    attempt = self._destination.send([item for item, _ in batch])
            except Exception as error:
                attempt = Attempt(f"{type(error).__name__}: {error}")
            self._is_stuck = False
            if backlog.settle(batch, attempt) or attempt.warning:
                self._report(attempt)
            return len(batch)
        finally:
            self._is_sending = False

    def _fail(self, otherwise: str) -> None:
        self._is_stuck = True
        self._report(Attempt(self._backlog.problem or otherwise))

    def _stop_thread(self) -> None:
        """Sends what is waiting and ends the thread; the next item starts another."""
        thread, was_stopping, self._is_stopping = self._thread, self._is_stopping, True
        if thread is not None and thread is not threading.current_thread() and not was_stopping:
            self.wake()
            if not (self.is_failing and self._is_sending):
                thread.join(FORK_SECONDS)
                self._is_stuck = thread.is_alive()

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
        if self._backlog.entries and self._destination and not self.is_shut and not threads_are_greenlets():
            self._start()

    @atomic
    def _in_child(self) -> None:
        if self._is_connecting:
            self.is_shut = True
            self._report(Attempt("this process was forked while the exporter was starting"))
        # The parent's connection is neither to be used nor closed here.
        self._inherited.append(self._destination)
        # The parent may only have been waiting for its gRPC helper to start.
        self._is_stuck = self.is_failing and not (self._destination and self._destination.is_starting)
        self._destination, self._seconds = None, self._schedule.seconds_after_fork
        self._reset()
