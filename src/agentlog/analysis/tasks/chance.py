"""How likely it is that tasks which share something fail together by chance alone."""

from __future__ import annotations

import math


def log_chance(failed_with: int, all_with: int, failed: int, total: int) -> float:
    """Fisher's exact test, one-sided: that of `all_with` tasks drawn from `total`, so many or more failed.

    If 4 of 49 tasks failed, the chance that 4 given tasks are just those is 1 in 211,876. The result is a
    natural logarithm, since in a large run the chance is too small for a float.
    """
    passed = total - failed
    if failed_with * total <= all_with * failed:
        return 0.0
    first = _log_choices(failed, failed_with) + _log_choices(passed, all_with - failed_with)
    tail = term = 1.0
    for count in range(failed_with, min(all_with, failed)):
        term *= (failed - count) * (all_with - count) / ((count + 1) * (passed - all_with + count + 1))
        tail += term
        if term < 1e-6 * tail:
            break
    return first - _log_choices(total, all_with) + math.log(tail)


def _log_choices(among: int, chosen: int) -> float:
    return math.lgamma(among + 1) - math.lgamma(chosen + 1) - math.lgamma(among - chosen + 1)


def best_cut(amounts: list[tuple[float, bool]], failed: int, total: int) -> int:
    """How many of the sorted `amounts`, each with whether its task failed, best set the failures apart."""
    best, best_gain, hits = 0, 0.0, 0
    for count, (amount, has_failed) in enumerate(amounts[: 2 * failed], 1):
        hits += has_failed
        is_border = count < len(amounts) and amounts[count][0] != amount
        if is_border and 2 * hits >= count and hits * total > count * failed:
            gain = _fit(hits, count) + _fit(failed - hits, total - count) - _fit(failed, total)
            best, best_gain = (count, gain) if gain > best_gain else (best, best_gain)
    return best


def _fit(hits: int, count: int) -> float:
    """The log-likelihood of so many failures, at their own rate."""
    return sum(part * math.log(part / count) for part in (hits, count - hits) if part)
