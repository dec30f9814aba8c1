"""A token bucket."""

from agentlog.originals import time


class Allowance:
    """Approximate under threads, which is enough to keep work in proportion."""

    def __init__(self, *, burst: float, per_second: float) -> None:
        self._burst = burst
        self._per_second = per_second
        self._left = burst
        self._counted_at = time.monotonic()

    def take(self) -> bool:
        if self.wait() > 0:
            return False
        self.spend(1)
        return True

    def spend(self, amount: float) -> None:
        self._left -= amount

    def wait(self) -> float:
        """Seconds until the bucket is out of debt."""
        now = time.monotonic()
        self._left = min(self._burst, self._left + (now - self._counted_at) * self._per_second)
        self._counted_at = now
        return max(0.0, -self._left / self._per_second)
