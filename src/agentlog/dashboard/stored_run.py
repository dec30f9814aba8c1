"""What the server remembers of each run in the store, for the run list and for search."""

from __future__ import annotations

import functools
import time
from collections.abc import Callable
from pathlib import Path

import msgspec

from agentlog.journal import liveness, progress, reader, segments, store
from agentlog.journal.reader import JournalError
from agentlog.journal.recording import Recording
from agentlog.journal.records import Session
from agentlog.views.listing import Row, session_rows
from agentlog.views.search_index import RunIndex

SETTLED_AFTER_NS = 3 * 10**9
"""Longer than the coarsest file time."""

_decoded = functools.lru_cache(64)(msgspec.json.decode)


class StoredRun:
    def __init__(self, launch: Path, read: Callable[[Path], Recording]) -> None:
        self.launch, self._read = launch, read
        self._root: Session | None = None
        self._version: int | None = None
        self._settled_at: int | None = None
        # Each with the version that it was made from, since requests run side by side.
        self._rows: tuple[int, list[Row]] | None = None
        self._index: tuple[int, RunIndex] | None = None

    def root(self) -> Session | None:
        """A run's first record never changes, so it is read once."""
        self._root = self._root or reader.root_of(self.launch)
        return self._root

    def rows(self) -> list[Row]:
        if self._rows is None or self._rows[0] != self._current_version():
            try:
                self.read()
            except JournalError:
                return []  # It is just starting, or being dropped.
        return self._rows[1] if self._rows else []

    def index(self) -> RunIndex | None:
        known = self._index
        return known[1] if known and known[0] == self._current_version() else None

    @property
    def index_chars(self) -> int:
        return self._index[1].chars if self._index else 0

    def read(self, *, indexes: bool = False) -> Recording:
        version = self._current_version()  # First, so that what is written meanwhile counts as a change.
        recording = self._read(self.launch)
        self._root = self._root or recording.session.info
        if self._rows is None or self._rows[0] != version:
            self._rows = version, list(map(_with_packages_shared, session_rows(recording)))
        if indexes and (self._index is None or self._index[0] != version):
            self._index = version, RunIndex(recording)
        return recording

    def _current_version(self) -> int:
        """Once nobody writes to a run, any change makes or removes a file, and so dates its folder anew."""
        status = store.status_of(self.launch)
        dated = status.st_mtime_ns if status else 0
        if self._version is None or dated != self._settled_at:
            is_settled = time.time_ns() - dated > SETTLED_AFTER_NS and not _is_in_use(self.launch)
            self._version, self._settled_at = version_of(self.launch), dated if is_settled else None
        return self._version


def version_of(launch: Path) -> int:
    """Changes when the run's journal does, or a step's output so far, or when one of its processes ends."""
    names = store.names_in(launch)
    sizes = frozenset((segment.name, segment.size()) for segment in segments.of(launch, names))
    living = frozenset(name for name in names if name.endswith(".lock") and liveness.is_held(launch / name))
    saved = (store.status_of(launch / name) for name in names if name.endswith(progress.SUFFIX))
    return hash((sizes, living, frozenset(status.st_mtime_ns for status in saved if status)))


def _with_packages_shared(row: Row) -> Row:
    """They are most of a row, and the same in most runs."""
    return row | {"packages": _decoded(msgspec.json.encode(row["packages"]))}


def _is_in_use(launch: Path) -> bool:
    """A process locks a file while it lives, and a writer the segment that it has open."""
    names = (name for name in store.names_in(launch) if name != store.ROOT_FILE)
    return any(liveness.is_held(launch / name) for name in names if name.endswith((".lock", ".jsonl")))
