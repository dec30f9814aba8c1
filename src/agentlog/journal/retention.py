"""Measures the store, and then removes what matters least, a few milliseconds at a time.

A sweep walks the store twice. The first walk adds up the bytes of each grade of file, which gives the grade
up to which the second removes. Its whole state is plain data, so any process can take the next turn.
"""

from __future__ import annotations

import math
import stat
from pathlib import Path

from msgspec import Struct

from agentlog.journal import format1, liveness, reader, segments, store
from agentlog.journal.compaction import DRAFT, PIECE_BYTES, Compaction
from agentlog.journal.os_errors import ignoring_os_errors
from agentlog.journal.segments import Segment
from agentlog.originals import os

SETTLING_SECONDS = 10
"""A new lock file is not yet locked, and a new folder has no files yet."""
AGES_IN_A_DOUBLING, AGES = 16, 1000

ORDINARY, OF_A_FAILED_RUN, FAILED, IN_USE = range(4)
"""Ranks, in the order of removal. A file's grade is its rank and then its age, as one number."""

# Work is counted, not timed, since the program may have frozen the clock. One unit is about 5 microseconds.
_RUN_WORK, _FILE_WORK, _REMOVAL_WORK, _BYTES_REMOVED_IN_A_UNIT = 20, 4, 10, 16_000
_SMALL_BYTES = 4096
_PIECE_WORK = PIECE_BYTES // 500


class Listing(Struct):
    names: list[str] = []
    """Those of the current page that are still to come, the next one last."""
    position: int | None = 0

    def is_done(self) -> bool:
        return not self.names and self.position is None

    def next_page(self, folder: Path) -> int:
        names, self.position = store.page_of(folder, self.position or 0)
        self.names = sorted(names, key=lambda name: (len(name), name), reverse=True)
        return 5 + len(names) // 2


class Visit(Struct):
    """To one run's folder."""

    name: str
    files: Listing
    has_failed: bool = False
    is_alive: bool = False
    is_root_kept: bool = False
    """Whether the run has a root file. Without one, its root's last segment stands in for that."""
    grade: int = -1
    """The highest of its segments. What must stay as long as any of them does has this grade too."""
    overhead: int = 0
    has_remains: bool = False
    has_lost: bool = False
    compaction: Compaction | None = None


class Sweep(Struct):
    began: int
    """By the clock that dates files."""
    runs: Listing
    visit: Visit | None = None
    measured: int = 0
    sizes: dict[int, int] = {}
    """By grade."""
    last_grade: int | None = None
    """Set for the second walk, which removes all files below it, and `allowance` bytes of those at it."""
    allowance: int = 0
    freed: int = 0

    def is_walk_done(self) -> bool:
        return self.visit is None and self.runs.is_done()

    def plan(self, ordinary_target: int, target: int) -> None:
        """Turns to the second walk. Only ordinary files are removed to get below `target`."""
        left, self.last_grade = self.measured, -1
        for grade, size in sorted(self.sizes.items()):
            excess = left - (ordinary_target if grade // AGES == ORDINARY else target)
            if excess <= 0:
                break
            self.last_grade, self.allowance = grade, excess
            left -= size
        self.runs, self.sizes = Listing(), {}


class Turn:
    """Moves a sweep on by a bounded amount of work."""

    def __init__(self, folder: Path, sweep: Sweep) -> None:
        self._runs = folder / store.SESSIONS
        self._sweep = sweep
        self.work = 0
        self.freed = 0

    def take(self, most_work: int) -> None:
        sweep = self._sweep
        while self.work < most_work and not sweep.is_walk_done():
            if sweep.visit is not None:
                self._continue(sweep.visit, most_work)
            elif sweep.runs.names:
                self._start_visit(sweep.runs.names.pop())
            else:
                self.work += sweep.runs.next_page(self._runs)

    def _start_visit(self, name: str) -> None:
        self.work += _RUN_WORK
        if (status := self._folder_status(name)) is None:
            return
        launch = self._runs / name
        visit = self._sweep.visit = Visit(name, Listing(), overhead=on_disk(status))
        visit.is_root_kept = os.access(launch / store.ROOT_FILE, os.F_OK)
        with ignoring_os_errors:
            try:
                root = reader.quick_root_of(launch)
            except reader.JournalError:
                root = None
            visit.is_alive = root is not None and liveness.is_alive(launch, root.process)
            if root is not None and not visit.is_alive and liveness.was_killed(launch, root.process):
                store.append(launch / store.ROOT_FAILED_FILE, b"")
        visit.has_failed = not visit.is_alive and (
            os.access(launch / store.ROOT_FAILED_FILE, os.F_OK)
            or (
                not visit.is_root_kept
                and format1.led_to_failure(launch, store.root_id(launch), 1, 0, is_root=True)
            )
        )

    def _folder_status(self, name: str) -> os.stat_result | None:
        """None unless it is a run's folder. Names come from a file too, and no link is followed."""
        status = store.status_of(self._runs / name) if store.LAUNCH_NAME.fullmatch(name) else None
        return status if status and stat.S_ISDIR(status.st_mode) else None

    def _continue(self, visit: Visit, most_work: int) -> None:
        launch, status = self._runs / visit.name, self._folder_status(visit.name)
        while status and self.work < most_work:
            self.work += _FILE_WORK
            if visit.compaction is not None:
                self._compact(launch, visit, visit.compaction)
            elif visit.files.names:
                with ignoring_os_errors:
                    self._look_at(launch, visit, visit.files.names.pop())
            elif not visit.files.is_done():
                self.work += visit.files.next_page(launch)
            else:
                with ignoring_os_errors:
                    self._leave(launch, visit, status)
                status = None
        if status is None:
            self._sweep.visit = None

    def _look_at(self, launch: Path, visit: Visit, name: str) -> None:
        if not store.is_own_file(name) or not stat.S_ISREG((status := os.lstat(f"{launch}/{name}")).st_mode):
            return
        segment = segments.named(launch, name)
        if segment is not None and segment.writer:
            self._look_at_segment(visit, segment, status)
        elif name.endswith(".lock") and liveness.is_held(launch / name):
            visit.is_alive = True
        elif name.endswith((".lock", ".stacks", DRAFT)) and self._is_abandoned(launch / name, status):
            os.unlink(launch / name)
        else:
            visit.overhead += on_disk(status)

    def _is_abandoned(self, path: Path, status: os.stat_result) -> bool:
        if path.suffix == ".stacks" and (status.st_size or liveness.is_alive(path.parent, path.stem)):
            return False
        return self._has_settled(status)

    def _look_at_segment(self, visit: Visit, segment: Segment, status: os.stat_result) -> None:
        sweep, size = self._sweep, on_disk(status)
        rank, needs_compaction = _rank(visit, segment, status.st_size)
        age = math.log2(max(1, (sweep.began - status.st_mtime_ns) / 1e6))
        grade = (rank + 1) * AGES - 1 - int(age * AGES_IN_A_DOUBLING)
        visit.grade = max(visit.grade, grade)
        is_root = segment.writer == store.root_id(segment.launch)
        # A run that has lost all its steps is not kept for the few bytes that say how it ended.
        is_ending = segment.is_shared and rank == ORDINARY and size <= _SMALL_BYTES and not visit.has_remains
        if is_root and not visit.is_root_kept and _is_last(segment):
            visit.overhead += size
        elif sweep.last_grade is None:
            self._count(grade, size)
        elif not (self._is_due(grade) or (is_ending and visit.has_lost)):
            visit.has_remains = True
        elif needs_compaction:
            visit.has_remains = True
            visit.compaction = Compaction(segment.name, len(segment.failures()))
        else:
            self.work += _REMOVAL_WORK + size // _BYTES_REMOVED_IN_A_UNIT
            store.mark_dropped(segment.launch, status.st_mtime_ns)
            os.unlink(segment.path)
            for suffix in (segments.FAILED, segments.KEPT) if rank != ORDINARY else ():
                if listed := store.status_of(segment.beside(suffix)):
                    os.unlink(segment.beside(suffix))
                    size += on_disk(listed)
            visit.has_lost = True
            self._free(grade, size)
        if sweep.last_grade == grade and needs_compaction:
            sweep.allowance -= size

    def _compact(self, launch: Path, visit: Visit, compaction: Compaction) -> None:
        self.work += _PIECE_WORK
        visit.compaction = None  # Unless this piece goes well.
        segment = segments.named(launch, compaction.name)
        with ignoring_os_errors:
            if segment is None or not stat.S_ISREG((before := os.lstat(segment.path)).st_mode):
                return
            if not os.access(segment.beside(segments.FAILED), os.F_OK):
                return  # Another process has finished it.
            if not compaction.advance(segment):
                visit.compaction = compaction
            elif compaction.finish(segment, before):
                if compaction.written < before.st_size:
                    store.mark_dropped(launch, before.st_mtime_ns)
                self._free(-1, on_disk(before) - on_disk(os.lstat(segment.path)))

    def _leave(self, launch: Path, visit: Visit, folder: os.stat_result) -> None:
        grade = max(0, visit.grade)
        is_spared = visit.is_alive or (visit.grade < 0 and not self._has_settled(folder))
        if self._sweep.last_grade is None:
            self._count(None if is_spared else grade, visit.overhead)
        elif not (is_spared or visit.has_remains) and (self._is_due(grade) or visit.has_lost):
            names = list(filter(store.is_own_file, store.page_of(launch)[0]))
            self.work += _REMOVAL_WORK * (len(names) + 1)
            known = self._is_due(grade) or visit.is_root_kept
            if known and not any(liveness.is_held(launch / name) for name in names):
                for name in names:
                    (launch / name).unlink(missing_ok=True)
                self._free(grade, visit.overhead)
                os.rmdir(launch)

    def _count(self, grade: int | None, size: int) -> None:
        self._sweep.measured += size
        if grade is not None:
            self._sweep.sizes[grade] = self._sweep.sizes.get(grade, 0) + size

    def _is_due(self, grade: int) -> bool:
        last = self._sweep.last_grade
        return last is not None and (grade < last or (grade == last and self._sweep.allowance > 0))

    def _free(self, grade: int, size: int) -> None:
        self.freed += size
        self._sweep.freed += size
        if grade == self._sweep.last_grade:
            self._sweep.allowance -= size

    def _has_settled(self, status: os.stat_result) -> bool:
        return self._sweep.began - status.st_mtime_ns > SETTLING_SECONDS * 10**9


def _rank(visit: Visit, segment: Segment, size: int) -> tuple[int, bool]:
    """Its rank, and whether that is only the rank of its sessions that did not fail."""
    usual = OF_A_FAILED_RUN if visit.has_failed else ORDINARY
    if segment.is_format_1:
        is_root = segment.writer == store.root_id(segment.launch)
        failed = format1.led_to_failure(segment.launch, segment.writer, segment.number, size, is_root=is_root)
        return FAILED if failed or (is_root and visit.has_failed) else usual, False
    is_last = _is_last(segment)
    if is_last and liveness.is_held(segment.path):
        return IN_USE, False
    if (is_last and visit.has_failed) or os.access(segment.beside(segments.KEPT), os.F_OK):
        return FAILED, False
    return usual, os.access(segment.beside(segments.FAILED), os.F_OK)


def _is_last(segment: Segment) -> bool:
    return not os.access(segment._replace(number=segment.number + 1).path, os.F_OK)


def on_disk(status: os.stat_result) -> int:
    return max(status.st_size, status.st_blocks * 512)
