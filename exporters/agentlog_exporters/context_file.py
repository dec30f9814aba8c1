"""Keeps `context.md` in step with the journal."""

from __future__ import annotations

import contextlib
import errno
import functools
import threading
from collections.abc import Callable, Iterable

from agentlog import faults, settings
from agentlog.capture import finalizers, lifecycle
from agentlog.capture.state import recorder
from agentlog.faults import contained
from agentlog.journal import excerpt, gitignore, reader, store
from agentlog.journal.os_errors import ignoring_os_errors, is_from_system
from agentlog.journal.segments import Segment
from agentlog.journal.writer import report_unwritable
from agentlog.originals import os, time
from agentlog.paths import Path
from agentlog.ratelimit import Allowance
from agentlog.views.context.opening import NOT_ENDED, opening_context

BURST_SECONDS = 0.25
SHARE_OF_TIME = 0.02
WAIT_SECONDS = 3
MAX_DEBT_SECONDS = 30

_HEADING_BYTES = 200


@functools.cache
def open_journal() -> None:
    recorder.state.watchers.append(_Refresher().on)
    lifecycle.open_journal()


def write_context(
    folder: Path,
    max_tokens: int,
    *,
    is_new: bool = False,
    moment: recorder.Moment = "closed",
    own: Iterable[Segment] = (),
) -> Path | None:
    """Writes this run's context, unless it is a replay, has no journal, or a later one has the file."""
    path = Path(store.store_of(folder) / store.CONTEXT_FILE)
    heading = b""
    try:
        if (root := reader.quick_root_of(folder)) and root.replay_of:
            return None
        heading = store.read_bytes(path, 0, _HEADING_BYTES).partition(b"\n")[0]
        if heading and b"sess_" not in heading:
            faults.notice(f"{path} is not agentlog's, so it is left alone; see agentlog context")
            return None
        if is_new or store.root_id(folder).encode() in heading or _is_latest(folder):
            text = _context(folder, max_tokens, moment, own)
            if is_new or not heading:
                gitignore.hide_files(path.parent, [store.CONTEXT_FILE])
            store.write_whole(path, text)
            return path
    except reader.JournalError:
        pass  # The writer has already said why there is no journal.
    except OSError as error:
        if not is_from_system(error):
            raise
        if error.errno in (errno.EMFILE, errno.ENFILE):  # The journal's file is open already.
            faults.notice(f"cannot update {path}: {error.strerror}; see agentlog context")
        else:
            report_unwritable(path.parent, error)
    if is_new and heading:
        with ignoring_os_errors:
            path.unlink()  # An earlier run's context would pass for this one's.
    return None


def _context(folder: Path, max_tokens: int, moment: recorder.Moment, own: Iterable[Segment]) -> str:
    if moment == "opened":
        return opening_context(store.root_id(folder))
    from agentlog.views.context.plan import render_context

    # A program that is still running pays for this, so read less.
    size = excerpt.USUAL if moment in ("crashed", "closed") else excerpt.BRIEF
    recording = reader.read_excerpt(folder, size, own)
    if recording.session.alive and recording.session.closed is None:
        # A kill or a full disk may leave this file as the last.
        recording.notices.pop(reader.UNREAD, None)
        unended = f"{NOT_ENDED}; older steps were not read" if recording.unread else NOT_ENDED
        recording.notices = {unended: 1} | recording.notices
    return render_context(recording, max_tokens, is_quick=moment == "failed")


def _is_latest(folder: Path) -> bool:
    latest = store.latest(store.store_of(folder))
    return latest is None or latest.name <= folder.name


class _Timer(threading.Thread):
    """`threading.Timer` looks `Thread` up by name, so it would call a test's mock of that."""

    def __init__(self, delay: float, action: Callable[[], None]) -> None:
        super().__init__(name="agentlog-context", daemon=True)
        self._delay, self._action, self._cancelled = delay, action, threading.Event()

    def cancel(self) -> None:
        self._cancelled.set()

    def run(self) -> None:
        if not self._cancelled.wait(self._delay):
            self._action()


class _Refresher:
    """Writes the context at once, but rate-limits the writes for failures that the program survives."""

    def __init__(self) -> None:
        self._reset()
        os.register_at_fork(before=self._end_timer, after_in_child=self._reset)

    def _reset(self) -> None:
        self._lock = threading.RLock()
        self._time = Allowance(burst=BURST_SECONDS, per_second=SHARE_OF_TIME)
        self._timer: _Timer | None = None

    def on(self, moment: recorder.Moment) -> None:
        # A finalizer may have interrupted the import of a module that the context needs.
        if moment == "failed" and (self._timer is not None or finalizers.is_running()):
            return
        if moment == "failed" and (delay := self._time.wait()):
            timer = self._timer = _Timer(delay, self._write_late)
            # No thread can be started at exit, where the file is written anyway.
            with contextlib.suppress(RuntimeError):
                timer.start()
        else:
            self._write(moment)

    def _end_timer(self) -> None:
        """Python warns of a fork while a thread runs."""
        timer = self._timer
        if timer is not None and timer.is_alive() and timer is not threading.current_thread():
            timer.cancel()
            timer.join(WAIT_SECONDS)
            if self._timer is timer and self._time.wait() < MAX_DEBT_SECONDS:
                self._write_late()
            self._timer = None

    def _write_late(self) -> None:
        with contained("writing the context file"):
            self._write("failed")

    def _write(self, moment: recorder.Moment) -> None:
        # The holder may be waiting for the journal, which a signal handler in this thread can hold.
        lock = self._lock
        is_locked = lock.acquire(timeout=WAIT_SECONDS)
        try:
            timer, self._timer = self._timer, None
            if timer is not None:
                timer.cancel()
            began = time.monotonic()
            assert recorder.state.journal is not None
            folder, own = recorder.state.journal.launch, recorder.state.journal.own_segments()
            write_context(
                folder, settings.current().max_tokens, is_new=moment == "opened", moment=moment, own=own
            )
            self._time.spend(time.monotonic() - began)
        finally:
            if is_locked:
                lock.release()
