"""Keeps the store within its cap, by a running total that all its writers share.

A process pays into the total ahead of what it writes, so the total errs high even when the process is
killed. Only when it nears the cap is the store measured and swept.
"""

from __future__ import annotations

import contextlib
import fcntl
import os
from pathlib import Path
from time import monotonic, sleep  # Bound now, so that gevent cannot switch tasks under our locks.

from agentlog.journal import retention, store

BLOCK_BYTES = 4096
MAX_PREPAID_BYTES = 128_000
SWEEP_TO, SWEEP_AT, WAIT_AT = 0.7, 0.85, 0.9
"""Shares of the cap. The rest is room for what other processes have paid for and not yet written."""
WAIT_SECONDS = 2.0

_COUNTING, _SWEEPING = 0, 1
_DIGITS = 20


class Quota:
    def __init__(self, folder: Path, max_bytes: int) -> None:
        self._folder = folder
        self._max_bytes = max_bytes
        self._instalment = min(MAX_PREPAID_BYTES, max_bytes // 256)
        self._credit = 0
        self._is_paying = False

    def spend(self, size: int) -> None:
        self._credit -= size
        if self._credit >= 0 or self._is_paying:
            return
        self._is_paying = True
        try:
            amount, self._credit = self._instalment - self._credit, self._instalment
            # A store that cannot be written is for the writer to report.
            with contextlib.suppress(OSError):
                self._pay(amount)
        finally:
            self._is_paying = False

    def _pay(self, amount: int) -> None:
        usage = store.open_private(self._folder / store.USAGE_FILE, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW)
        try:
            total = self._add(usage, amount)
            patience = WAIT_SECONDS if total > self._max_bytes * WAIT_AT else 0
            if total > self._max_bytes * SWEEP_AT and _lock(usage, _SWEEPING, patience):
                total = self._add(usage, 0)  # Another process may just have swept.
                if total > self._max_bytes * SWEEP_AT:
                    left = retention.sweep(self._folder, int(self._max_bytes * SWEEP_TO))
                    # What cannot be removed must not bring on a sweep at every payment.
                    self._add(usage, min(left, int(self._max_bytes * SWEEP_TO)) + self._instalment - total)
        finally:
            os.close(usage)

    def _add(self, usage: int, amount: int) -> int:
        if not _lock(usage, _COUNTING, WAIT_SECONDS):
            raise TimeoutError
        text = os.pread(usage, _DIGITS, 0)
        # An unknown total is taken for a full store, which gets it measured.
        total = max(0, (int(text) if text.isdigit() else self._max_bytes) + amount)
        os.pwrite(usage, b"%0*d" % (_DIGITS, total), 0)
        fcntl.lockf(usage, fcntl.LOCK_UN, 1, _COUNTING)
        return total


def _lock(descriptor: int, byte: int, seconds: float) -> bool:
    """A record lock, since a forked child does not inherit one. Its holder may be stopped in a debugger."""
    deadline = monotonic() + seconds
    while True:
        try:
            fcntl.lockf(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, byte)
        except (BlockingIOError, PermissionError):
            if monotonic() >= deadline:
                return False
            sleep(0.001)
        else:
            return True
