"""Searches every run, reading only those that their index does not rule out."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Iterator
from itertools import islice

from agentlog.dashboard.cache import RunCache
from agentlog.dashboard.stored_run import StoredRun
from agentlog.journal import segments
from agentlog.journal.reader import JournalError
from agentlog.journal.recording import Recording
from agentlog.views.search import Query

MAX_INDEX_CHARS = 100_000_000
MAX_BYTES_AHEAD, MAX_RUN_BYTES_AHEAD = 250_000_000, 4_000_000
RUNS_FOR_A_HINT = 50


def candidates(cache: RunCache, query: Query) -> Iterator[Recording]:
    """The newest first. Without the replays, which would give a run's steps again."""
    runs = cache.stored()
    room = MAX_INDEX_CHARS - sum(run.index_chars for run in runs)
    for run in _originals(runs):
        index = run.index()
        if index is None or index.may_match(query) or any(map(index.may_have, query.unmet)):
            before = run.index_chars
            try:
                recording = run.read(indexes=room > 0)
            except JournalError:
                if run.launch.exists():
                    raise
                continue  # Retention has just dropped it.
            if room > 0 and (index := run.index()):
                index.add((each.field for each in query.filters), recording)
            room -= run.index_chars - before
            yield recording
    if query.unmet:
        yield from (run.read() for run in islice(_originals(runs), RUNS_FOR_A_HINT))


def _originals(runs: list[StoredRun]) -> Iterator[StoredRun]:
    return (run for run in runs if (root := run.root()) and not root.replay_of)


class ReadAhead:
    """Reads the store while no request is being answered, so that even the first search is quick."""

    def __init__(self, cache: RunCache) -> None:
        self._cache = cache
        self._requests = 0
        self._changed = threading.Condition()

    @contextlib.contextmanager
    def giving_way(self) -> Iterator[None]:
        with self._changed:
            self._requests += 1
        try:
            yield
        finally:
            with self._changed:
                self._requests -= 1
                self._changed.notify()

    def run(self) -> None:
        size = chars = 0
        for run in self._cache.stored():
            with self._changed:
                self._changed.wait_for(lambda: not self._requests)
            # A request that needs this run meets the same error, and reports it.
            with contextlib.suppress(Exception):
                own = sum(segment.size() for segment in segments.of(run.launch))
                if own <= MAX_RUN_BYTES_AHEAD and run.index() is None:
                    size += own
                    run.read(indexes=True)
            chars += run.index_chars
            if size > MAX_BYTES_AHEAD or chars > MAX_INDEX_CHARS:
                return
