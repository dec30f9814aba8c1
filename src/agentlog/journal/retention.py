"""Measures the store, and removes what matters least until it fits."""

from __future__ import annotations

import contextlib
import heapq
import os
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from agentlog.journal import liveness, reader, store

CANDIDATES_AT_ONCE = 20_000
SETTLING_SECONDS = 10
"""A new lock file is not yet locked, and a new folder not yet lived in."""

ORDINARY, FAILED, IN_USE = range(3)


class Candidate(NamedTuple):
    """Sorts in the order of removal."""

    rank: int
    written: int
    is_whole_launch: bool
    number: int
    launch: str
    name: str
    size: int


def sweep(folder: Path, target: int) -> int:
    """Returns the bytes that are left. Segments being written go only when nothing else will do."""
    spare_in_use = True
    while True:
        survey = _Survey(folder)
        candidates = heapq.nsmallest(CANDIDATES_AT_ONCE, survey.candidates())
        left = survey.total
        for candidate in candidates:
            if left <= target:
                break
            with contextlib.suppress(OSError):
                left -= _remove(candidate, spare_in_use)
        if left <= target or (left == survey.total and not spare_in_use):
            return left
        spare_in_use = spare_in_use and left < survey.total


class _Survey:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.total = 0

    def candidates(self) -> Iterator[Candidate]:
        for name in ("", store.SESSIONS, store.CONTEXT_FILE, store.USAGE_FILE, store.IGNORE_FILE):
            with contextlib.suppress(OSError):
                self.total += _on_disk(os.stat(self._folder / name))
        for launch in store.each_launch(self._folder):
            with contextlib.suppress(OSError):
                yield from self._in_launch(launch)

    def _in_launch(self, launch: Path) -> Iterator[Candidate]:
        root, place, folder = store.root_id(launch), str(launch), launch.lstat()
        is_alive = _settle_locks(launch)
        last_failed: dict[str, int] = {}
        for session, number in store.failed_segments(launch):
            last_failed[session] = max(number, last_failed.get(session, 0))
        all_failed = root in last_failed and not is_alive
        # The launch is found through its root's newest segment, so that one goes with the folder.
        anchor: Candidate | None = None
        newest = 0
        self.total += _on_disk(folder)
        for session, number, name, status in store.each_segment(launch):
            rank = FAILED if all_failed or number <= last_failed.get(session, 0) else ORDINARY
            found = Candidate(rank, status.st_mtime_ns, False, number, place, name, _on_disk(status))
            self.total += found.size
            newest = max(newest, found.written)
            if session != root:
                yield found
            elif anchor is None:
                anchor = found
            else:
                older, anchor = (anchor, found) if anchor.number < number else (found, anchor)
                yield older
        for dump in launch.glob("*.stacks"):
            with contextlib.suppress(FileNotFoundError):
                if store.is_own_file(dump.name) and (size := _on_disk(status := dump.lstat())):
                    self.total += size
                    yield Candidate(ORDINARY, status.st_mtime_ns, False, 0, place, dump.name, size)
        if is_alive and anchor:
            yield anchor._replace(rank=IN_USE)
        elif not is_alive and (newest or _has_settled(folder)):
            size = _on_disk(folder) + (anchor.size if anchor else 0)
            yield Candidate(FAILED if last_failed else ORDINARY, newest, True, 0, place, "", size)


def _settle_locks(launch: Path) -> bool:
    """Clears the locks of dead processes, and says whether any process lives."""
    is_alive = False
    for lock in launch.glob("*.lock"):
        if not store.is_own_file(lock.name):
            continue
        if liveness.is_held(lock):
            is_alive = True
            continue
        with contextlib.suppress(OSError, reader.JournalError):
            root = reader.root_of(launch)
            if root is not None and root.process == lock.stem:
                store.mark_failed(store.segment_path(launch, root.id, 1))  # It was killed.
            if _has_settled(lock.stat()):
                lock.unlink()
                if not (dump := lock.with_suffix(".stacks")).stat().st_size:
                    dump.unlink()
    return is_alive


def _remove(candidate: Candidate, spare_in_use: bool) -> int:
    launch = Path(candidate.launch)
    if candidate.is_whole_launch:
        for name in filter(store.is_own_file, os.listdir(launch)):
            (launch / name).unlink(missing_ok=True)
        launch.rmdir()
        return candidate.size
    segment = launch / candidate.name
    if spare_in_use and (candidate.rank == IN_USE or liveness.is_held(segment)):
        return 0
    if candidate.number:
        store.mark_dropped(launch, candidate.written)
    segment.unlink()
    if candidate.rank != ORDINARY:
        store.failure_mark(segment).unlink(missing_ok=True)
    return candidate.size


def _has_settled(status: os.stat_result) -> bool:
    return time.time() - status.st_mtime > SETTLING_SECONDS


def _on_disk(status: os.stat_result) -> int:
    return max(status.st_size, status.st_blocks * 512)
