"""The file that a store's writers share: a running total of its bytes, and the state of the sweep."""

from __future__ import annotations

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec
from msgspec import Raw, Struct

from agentlog.journal import store
from agentlog.journal.line_scan import UNDECODABLE
from agentlog.journal.records import NOTHING
from agentlog.originals import os, time

LOCK_TRIES, LOCK_PAUSE_SECONDS = 20, 0.001

_DIGITS = 20


class Progress(Struct):
    turn: int = 0
    """Of two processes that take the same turn, the first to finish counts."""
    measured: int | None = None
    """The total when the last sweep ended."""
    cap: int = 0
    """Of the process that took the last turn."""
    total_at_start: int = 0
    sweep: Raw = NOTHING
    """Decoded only by a process that takes a turn."""


class UsageFile:
    def __init__(self, folder: Path) -> None:
        self._descriptor = store.open_private(
            folder / store.USAGE_FILE, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW
        )
        self._tries = LOCK_TRIES

    def close(self) -> None:
        os.close(self._descriptor)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Held for microseconds. Its holder may be stopped in a debugger, so we soon go on without it."""
        for _ in range(self._tries):
            try:
                # A record lock, since a forked child does not inherit one.
                fcntl.lockf(self._descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB, 1)
                break
            except (BlockingIOError, PermissionError):
                time.sleep(LOCK_PAUSE_SECONDS)
        else:
            self._tries = 0
        yield  # After an exception, closing the file releases the lock.
        fcntl.lockf(self._descriptor, fcntl.LOCK_UN, 1)

    def read(self) -> tuple[int, Progress]:
        """What is missing or damaged reads as a store that was never measured."""
        data = os.pread(self._descriptor, os.fstat(self._descriptor).st_size, 0)
        if not data[:_DIGITS].isdigit():
            return 0, Progress()
        try:
            return int(data[:_DIGITS]), msgspec.json.decode(data[_DIGITS:], type=Progress)
        except UNDECODABLE:
            return int(data[:_DIGITS]), Progress()

    def write(self, total: int, progress: Progress | None = None) -> None:
        data = b"%0*d" % (_DIGITS, min(max(0, total), 10**_DIGITS - 1))
        if progress is None:
            os.pwrite(self._descriptor, data, 0)
        else:
            size = os.pwrite(self._descriptor, data + b"\n" + msgspec.json.encode(progress), 0)
            os.ftruncate(self._descriptor, size)

    def written_at(self) -> int:
        return os.fstat(self._descriptor).st_mtime_ns
