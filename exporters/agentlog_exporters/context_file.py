"""Keeps `context.md` in step with the journal."""

from __future__ import annotations

import contextlib
import functools
import os
import threading
import time
from pathlib import Path

from agentlog import faults, settings
from agentlog.capture import launch
from agentlog.faults import contained
from agentlog.journal import reader, store
from agentlog.journal.writer import report_unwritable
from agentlog.ratelimit import Allowance
from agentlog.views.debug_context.context import render_context

BURST_SECONDS = 0.25
SHARE_OF_TIME = 0.02
WAIT_SECONDS = 3
MAX_DEBT_SECONDS = 30


@functools.cache
def open_journal() -> None:
    launch.watchers.append(_Refresher().on)
    launch.open_journal()


def write_context(folder: Path, max_tokens: int, *, is_new: bool = False) -> Path | None:
    """Writes this launch's context, unless it is a replay, has no journal, or a later one has the file."""
    path = store.store_of(folder) / store.CONTEXT_FILE
    try:
        if _is_replay(folder):
            return None
        heading = _heading(path)
        if heading and b"sess_" not in heading:
            faults.notice(f"{path} is not agentlog's, so it is left alone; see agentlog context")
        elif is_new or _is_latest(folder, heading):
            store.write_whole(path, render_context(reader.read_excerpt(folder), max_tokens))
            return path
    except reader.JournalError:
        pass  # The writer has already said why there is no journal.
    except OSError as error:
        report_unwritable(path.parent, error)
    return None


def _heading(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.readline()
    except FileNotFoundError:
        return b""


def _is_latest(folder: Path, heading: bytes) -> bool:
    # Listing a large store is slow, so first see whether the file is already this launch's.
    if store.root_id(folder).encode() in heading:
        return True
    runs = (each for each in store.launches(store.store_of(folder)) if not _is_replay(each))
    return next(runs, None) == folder


def _is_replay(folder: Path) -> bool:
    info = reader.read_header(store.segment_path(folder, store.root_id(folder), 1))
    return info is not None and info.replay_of is not None


class _Refresher:
    """Writes at once, except for failures that the program survives: those get a share of its time."""

    def __init__(self) -> None:
        self._reset()
        os.register_at_fork(before=self._end_timer, after_in_child=self._reset)

    def _reset(self) -> None:
        self._lock = threading.RLock()
        self._time = Allowance(burst=BURST_SECONDS, per_second=SHARE_OF_TIME)
        self._timer: threading.Timer | None = None

    def on(self, moment: launch.Moment) -> None:
        if moment == "failed" and self._timer is not None:
            return
        if moment == "failed" and (delay := self._time.wait()):
            timer = self._timer = threading.Timer(delay, self._write_late)
            timer.name, timer.daemon = "agentlog-context", True
            # No thread can be started at exit, where the file is written anyway.
            with contextlib.suppress(RuntimeError):
                timer.start()
        else:
            self._write(is_new=moment == "opened")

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
            self._write()

    def _write(self, *, is_new: bool = False) -> None:
        # The holder may be waiting for the journal, which a signal handler in this thread can hold.
        lock = self._lock
        is_locked = lock.acquire(timeout=WAIT_SECONDS)
        try:
            timer, self._timer = self._timer, None
            if timer is not None:
                timer.cancel()
            began = time.monotonic()
            assert launch.journal is not None
            write_context(launch.journal.launch, settings.current().max_tokens, is_new=is_new)
            self._time.spend(time.monotonic() - began)
        finally:
            if is_locked:
                lock.release()
