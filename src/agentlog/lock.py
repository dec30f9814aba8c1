"""The one lock around what a step touches, so that no two of ours can be taken in opposite orders."""

from __future__ import annotations

import os
import threading

from agentlog.interrupts import atomic

PATIENCE_SECONDS = 3.0


class _StepLock:
    """Re-entrant, since a signal handler or a finalizer may record a step in the middle of another.

    Such code can also wait for something that a waiter holds, an import for one. A program must never
    hang on our account, so a waiter that times out continues without that holder.
    """

    def __init__(self) -> None:
        self.renew()

    @atomic
    def renew(self) -> None:
        self._lock = threading.RLock()

    def __enter__(self) -> None:
        while not (lock := self._lock).acquire(True, PATIENCE_SECONDS):
            if lock is self._lock:
                self.renew()

    def __exit__(self, *_: object) -> None:
        try:  # noqa: SIM105 (this is on every step's path)
            self._lock.release()
        except RuntimeError:
            pass  # This holder was left behind.


step_lock = _StepLock()
os.register_at_fork(after_in_child=step_lock.renew)
