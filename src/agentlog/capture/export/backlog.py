"""What waits to be sent, and when to try again after a failure."""

from __future__ import annotations

from collections import deque
from typing import Any

from agentlog.capture.export.destinations import Attempt
from agentlog.originals import time

MAX_BYTES = 128_000_000
MAX_BATCH_BYTES = 3_000_000
"""Under gRPC's usual limit of 4 MiB."""
PAUSES = (0, 0.25, 0.5, 1, 1, 2, 4)
"""Seconds before each retry. The first is at once, as a server may have closed an idle connection."""
QUIET_SECONDS = 10
GIVE_UP_SECONDS = 300
TRIES_AT_EXIT = 4
"""For a backend that has shown no sign of life."""

Entry = tuple[Any, int]
"""An item, and its size in bytes."""


class Backlog:
    """Any thread may add to it, and one takes from it."""

    def __init__(self, capacity: int, batch_size: int) -> None:
        self.entries: deque[Entry] = deque()
        self.problem: str | None = None
        """Of the last attempt."""
        self.retry_at = 0.0
        self._capacity, self._batch_size, self._batch_bytes = capacity, batch_size, MAX_BATCH_BYTES
        self._added = self._taken = self._failures = 0
        self._failing_since = 0.0
        self._was_told_to_wait = self._has_answered = False

    @property
    def is_full(self) -> bool:
        return len(self.entries) >= self._capacity or self._added - self._taken > MAX_BYTES

    @property
    def has_a_batch(self) -> bool:
        return len(self.entries) >= self._batch_size or self._added - self._taken > self._batch_bytes

    def add(self, item: Any, size: int) -> None:
        self._added += size
        self.entries.append((item, size))

    def take(self) -> list[Entry]:
        batch: list[Entry] = []
        size = 0
        while self.entries and len(batch) < self._batch_size:
            if batch and size + self.entries[0][1] > self._batch_bytes:
                break
            batch.append(self.entries.popleft())
            size += batch[-1][1]
        self._taken += size
        return batch

    def settle(self, batch: list[Entry], attempt: Attempt) -> bool:
        """Puts the batch back if it may yet arrive. Says whether the user should hear of the problem."""
        now, size = time.monotonic(), sum(size for _, size in batch)
        self.problem = attempt.problem
        self._has_answered |= not attempt.may_retry or attempt.delay is not None
        if attempt.is_too_large and len(batch) > 1 and size > 1:
            self._batch_bytes, self.problem = size // 2, None
            self._put_back(batch, size)
            return False
        if not self._failures:
            self._failing_since = now
        if not attempt.may_retry or now - self._failing_since > GIVE_UP_SECONDS:
            self._failures = 0
            return attempt.problem is not None
        pause = PAUSES[min(self._failures, len(PAUSES) - 1)]
        self.retry_at = now + max(pause, min(attempt.delay or 0, GIVE_UP_SECONDS))
        self._was_told_to_wait = bool(attempt.delay)
        self._failures += 1
        self._put_back(batch, size)
        return now - self._failing_since > QUIET_SECONDS

    def hurry(self) -> None:
        """For the exit, which cannot wait out a long pause."""
        if self._failures and not self._was_told_to_wait:
            self._failures, self.retry_at = 1, 0

    def is_hopeless_before(self, deadline: float) -> bool:
        return self.retry_at > deadline or (self._failures >= TRIES_AT_EXIT and not self._has_answered)

    def _put_back(self, batch: list[Entry], size: int) -> None:
        self._taken -= size
        self.entries.extendleft(reversed(batch))
