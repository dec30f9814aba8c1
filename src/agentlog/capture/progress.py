"""Saves a long step's output so far, so that it can be seen while the step hangs and after a kill.

A step that hangs runs none of our code, so a thread saves it. That runs only while there is unsaved output.
A step that ends within `DELAY_SECONDS` is neither redacted twice nor written.
"""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]
import contextlib
from collections.abc import Callable

from agentlog.capture import sessions
from agentlog.capture.state import recorder
from agentlog.capture.state.open_step import OpenStep
from agentlog.faults import contained
from agentlog.interrupts import atomic
from agentlog.journal import progress
from agentlog.journal.records import Progress
from agentlog.originals import os, private_copy, time
from agentlog.paths import Path
from agentlog.values import settled

DELAY_SECONDS = 1.0
SHARE_OF_TIME = 0.01
WAIT_SECONDS = 3.0

# A program that counts or joins its threads would find ours in `threading`, and gevent patches `_thread`.
_thread = private_copy("_thread")


class LiveOutput:
    """`read` gives redacted fields of a `Progress`. Another thread calls it, while more output comes."""

    __slots__ = ("_read", "_saved_in", "_step")

    def __init__(self, step: OpenStep, read: Callable[[], dict[str, str]]) -> None:
        self._step, self._read = step, read
        self._saved_in: Path | None = None
        step.on_end = self._end

    def changed(self) -> None:
        if self not in saver.unsaved and not self._step.is_finished:
            saver.add(self)

    def save(self) -> None:
        step, journal = self._step, recorder.state.journal
        if journal is None or step.is_finished or not sessions.is_of_this_process(step.session):
            return
        texts = settled(self._read)
        if any(texts.values()):
            self._saved_in = journal.launch
            progress.write(journal.launch, Progress(s=step.session.info.id, span=step.start.span, **texts))
            if step.is_finished:  # It ended during the write.
                self._end()

    def _end(self) -> None:
        saver.unsaved.pop(self, None)
        self._read, self._step.on_end = dict, None  # Breaks two reference cycles.
        if self._saved_in is not None:
            progress.remove(self._saved_in, self._step.start.span)


class _Saver:
    def __init__(self) -> None:
        self._reset()
        os.register_at_fork(before=self.stop, after_in_child=self._reset)

    @atomic
    def _reset(self) -> None:
        self.unsaved: dict[LiveOutput, None] = {}
        self._running, self._resting = _thread.allocate_lock(), _thread.allocate_lock()
        self._thread_id = 0

    def add(self, output: LiveOutput) -> None:
        self.unsaved[output] = None
        if not self._running.locked():
            with contained("saving a step's output"):
                self._start()

    @atomic
    def stop(self) -> None:
        """For an exit or a fork, where no thread should run. It saves first, as the step may hang next."""
        if not self._running.locked():
            return
        with contextlib.suppress(RuntimeError):
            self._resting.release()
        deadline = time.monotonic() + WAIT_SECONDS
        # Python asks the system for its threads, and the system lists one for a moment after its end.
        while self._running.locked() or os.access(f"/proc/self/task/{self._thread_id}", os.F_OK):
            if time.monotonic() > deadline:
                return
            time.sleep(0.0001)

    def _start(self) -> None:
        if not self._running.acquire(False):
            return
        self._resting.acquire(False)
        mask = _signal.pthread_sigmask(_signal.SIG_BLOCK, ())
        try:
            # The thread inherits this mask, so that it takes no signal that the program blocks or waits for.
            _signal.pthread_sigmask(_signal.SIG_BLOCK, _signal.valid_signals())
            _thread.start_new_thread(self._run, ())
        except RuntimeError:  # At exit, or at the system's limit.
            self._running.release()
        finally:
            _signal.pthread_sigmask(_signal.SIG_SETMASK, mask)

    def _run(self) -> None:
        self._thread_id = _thread.get_native_id()
        try:
            is_stopped = self._save_until_idle()
        finally:
            self._running.release()
        if self.unsaved and not is_stopped:
            self._start()

    def _save_until_idle(self) -> bool:
        """Says whether it was stopped first. It rests once even with nothing to do, to serve later steps."""
        rest = DELAY_SECONDS
        while True:
            due = list(self.unsaved)
            is_stopped: bool = self._resting.acquire(True, rest)
            began = time.thread_time()
            for output in list(self.unsaved) if is_stopped else due:
                self.unsaved.pop(output, None)
                with contained("saving a step's output"):
                    output.save()
            if is_stopped or not self.unsaved:
                return is_stopped
            rest = max(DELAY_SECONDS, (time.thread_time() - began) / SHARE_OF_TIME)


saver = _Saver()
