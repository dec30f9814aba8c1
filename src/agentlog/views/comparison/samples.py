"""Whether an edit helped, judged from many replies to the original request and to the edited one."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence

from agentlog.analysis.comparison.replies import Judged
from agentlog.journal.recording import Step
from agentlog.views.listing import Row

ARM, ORIGINAL, EDITED = "arm", "original", "edited"
Z = 1.959964
"""For 95% intervals."""


def of_arm(steps: Sequence[Step], arm: str) -> list[Step]:
    return [step for step in steps if step.fields.get(ARM) == arm]


def replies(calls: Sequence[Judged]) -> list[str]:
    """Of the calls that ended with one. A call that failed says nothing about the expectation."""
    return [call.reply for call in calls if call.is_answered and call.reply is not None]


def reply_counts(calls: Sequence[Judged]) -> list[Row]:
    """Each different reply once, the most frequent first."""
    counts = Counter(call for call in calls if call.is_answered)
    return [
        {
            "text": call.reply,
            "count": count,
            "passed": call.passed,
            "problem": call.problem and call.problem.kind,
        }
        for call, count in counts.most_common()
    ]


def arm(calls: Sequence[Judged], planned: int) -> Row:
    answered, planned = len(replies(calls)), planned or len(calls)
    found: Row = {
        "planned": planned,
        "answered": answered,
        "failed": len(calls) - answered,
        "unsent": planned - len(calls),
    }
    results = [call.passed for call in calls if call.passed is not None]
    if not results:
        return found | {"passed": None if answered else 0, "rate": None, "interval": None}
    interval = [round(bound, 4) for bound in wilson(sum(results), answered)]
    return found | {"passed": sum(results), "rate": round(sum(results) / answered, 4), "interval": interval}


def assertion(a: Row, b: Row) -> Row:
    """Of two arms. `passed_in_a` and `passed_in_b` are None for an arm that passed only at times."""
    in_a, in_b = (one["rate"] == 1 if one["rate"] in (0, 1) else None for one in (a, b))
    # The few replies that got through are no evidence that the rest would have agreed.
    is_mostly_answered = all(2 * one["answered"] > one["planned"] for one in (a, b))
    verdict, change = "unknown", None
    if a["rate"] is not None and b["rate"] is not None:
        low, high = difference(a["passed"], a["answered"], b["passed"], b["answered"])
        change = {"rate": round(b["rate"] - a["rate"], 4), "interval": [round(low, 4), round(high, 4)]}
        if low > 0 or high < 0:
            verdict = "improved" if low > 0 else "regressed"
        elif in_a is not None and in_a == in_b and is_mostly_answered:
            verdict = "both_pass" if in_a else "neither_pass"
    return {
        "passed_in_a": in_a,
        "passed_in_b": in_b,
        "verdict": verdict,
        "samples": {"a": a, "b": b, "difference": change, "confidence": 0.95},
    }


def wilson(passed: int, total: int) -> tuple[float, float]:
    """With the continuity correction, without which two samples an arm would pass for evidence."""

    def lower(count: int) -> float:
        if count == 0:
            return 0.0
        least = count - 0.5
        return (least + Z**2 / 2 - Z * math.sqrt(least * (1 - least / total) + Z**2 / 4)) / (total + Z**2)

    return lower(passed), 1 - lower(total - passed)


def difference(a_passed: int, a_total: int, b_passed: int, b_total: int) -> tuple[float, float]:
    """Newcombe's interval for B's rate less A's."""
    a, b = a_passed / a_total, b_passed / b_total
    (a_low, a_high), (b_low, b_high) = wilson(a_passed, a_total), wilson(b_passed, b_total)
    return b - a - math.hypot(b - b_low, a_high - a), b - a + math.hypot(b_high - b, a - a_low)
