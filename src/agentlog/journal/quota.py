"""Keeps the store within its cap, by a running total that all its writers share.

A process reserves space in the total before it writes, so the total is never too low, even if it is
killed. While a sweep is due, each reservation also does a short part of it. No process waits for another.
"""

from __future__ import annotations

from pathlib import Path

import msgspec
from msgspec import Raw

from agentlog.journal import gitignore, store
from agentlog.journal.line_scan import UNDECODABLE
from agentlog.journal.os_errors import ignoring_os_errors
from agentlog.journal.records import NOTHING
from agentlog.journal.retention import Listing, Sweep, Turn, on_disk
from agentlog.journal.usage_file import Progress, UsageFile

BLOCK_BYTES = 4096
MAX_PREPAID_BYTES, PREPAID_IN_A_SWEEP = 128_000, 16_000
SWEEP_TO, SWEEP_FAILED_TO, SWEEP_AT, URGENT_AT = 0.7, 0.8, 0.85, 0.92
"""Shares of the cap. The rest is room for what is written while a sweep goes on."""
LEAST_GROWTH, MOST_GROWTH = 0.02, 0.1
"""Between sweeps, as shares of the cap. Measuring now and then corrects a total that is too low."""
TURN_WORK = 800
URGENT_FACTOR = 3
TURNS_AT_EXIT = 8

_BESIDE_THE_RUNS = (
    "", store.SESSIONS, store.CONTEXT_FILE, store.USAGE_FILE, store.LATEST_FILE, gitignore.IGNORE_FILE
)  # fmt: skip


class Quota:
    def __init__(self, folder: Path, max_bytes: int) -> None:
        self._folder = folder
        self._max_bytes = max_bytes
        self._instalment = min(MAX_PREPAID_BYTES, max_bytes // 256)
        self._credit = 0
        self._has_paid = False
        self._is_paying = False
        self._is_sweep_due = False

    def spend(self, size: int) -> None:
        self._credit -= size
        if self._credit < 0:
            self._reserve(
                min(self._instalment, PREPAID_IN_A_SWEEP) if self._is_sweep_due else self._instalment
            )

    def catch_up(self, turns: int = TURNS_AT_EXIT) -> None:
        """For when no step is waiting. Programs that write little would otherwise never sweep."""
        for _ in range(turns):
            if self._is_sweep_due:
                self._reserve(self._credit)

    def _reserve(self, credit: int) -> None:
        """Leaves this process with that much space reserved."""
        if self._is_paying:
            return
        try:
            self._is_paying = True
            was_due, self._is_sweep_due = self._is_sweep_due, False
            # A store that cannot be written is for the writer to report.
            with ignoring_os_errors:
                amount, self._credit = credit - self._credit, credit
                usage = UsageFile(self._folder)
                try:
                    self._reserve_in(usage, amount, was_due)
                finally:
                    usage.close()
        finally:
            self._is_paying = False

    def _reserve_in(self, usage: UsageFile, amount: int, was_due: bool) -> None:
        with usage.locked():
            total, progress = usage.read()
            usage.write(total := total + amount)
        is_first, self._has_paid = not self._has_paid, True
        self._is_sweep_due = self._is_due(total, progress)
        is_urgent = total > self._max_bytes * URGENT_AT
        # A process's first step does no sweeping, unless the store would exceed its cap.
        if self._is_sweep_due and (not is_first or total > self._max_bytes * (1 + URGENT_AT) / 2):
            is_large = was_due and amount > MAX_PREPAID_BYTES
            self._take_turn(
                usage, total, progress, TURN_WORK * (URGENT_FACTOR if is_urgent or is_large else 1)
            )

    def _is_due(self, total: int, progress: Progress) -> bool:
        if progress.measured is None or progress.sweep != NOTHING:
            return True
        growth = (total - progress.measured) / self._max_bytes
        is_full = total > self._max_bytes * SWEEP_AT
        # A total that fell by itself was overwritten, and a cap that is not the last sweep's was changed.
        is_in_doubt = growth < -LEAST_GROWTH or (is_full and progress.cap != self._max_bytes)
        return is_in_doubt or growth > (LEAST_GROWTH if is_full else MOST_GROWTH)

    def _take_turn(self, usage: UsageFile, total: int, progress: Progress, work: int) -> None:
        sweep = _decoded(progress.sweep)
        # One run with a small cap must not leave the next to carry out its removals.
        if sweep is None or (sweep.last_grade is not None and progress.cap < self._max_bytes):
            statuses = filter(None, (store.status_of(self._folder / name) for name in _BESIDE_THE_RUNS))
            sweep = Sweep(usage.written_at(), Listing(), measured=sum(map(on_disk, statuses)))
            progress.total_at_start = total
        turn, correction = Turn(self._folder, sweep), 0
        turn.take(work)
        if sweep.is_walk_done() and sweep.last_grade is None:
            correction = sweep.measured + self._credit - progress.total_at_start
            if sweep.measured > self._max_bytes * SWEEP_FAILED_TO:
                sweep.plan(int(self._max_bytes * SWEEP_TO), int(self._max_bytes * SWEEP_FAILED_TO))
                turn.take(work)
        with usage.locked():
            total, meanwhile = usage.read()
            total -= turn.freed
            if meanwhile.turn != progress.turn:
                usage.write(total)
                return
            total += correction
            progress.turn, progress.cap = progress.turn + 1, self._max_bytes
            progress.sweep = Raw(msgspec.json.encode(sweep))
            if sweep.is_walk_done():
                # What cannot be removed must not start a sweep at every reservation.
                goes_on = total > self._max_bytes * SWEEP_AT and (sweep.freed > 0 or sweep.last_grade is None)
                progress.sweep, progress.measured = NOTHING, None if goes_on else total
            usage.write(total, progress)
        self._is_sweep_due = self._is_due(total, progress)


def _decoded(sweep: Raw) -> Sweep | None:
    try:
        found: Sweep | None = msgspec.json.decode(sweep, type=Sweep | None)
    except UNDECODABLE:
        return None
    return found
