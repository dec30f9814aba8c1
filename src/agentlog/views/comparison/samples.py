"""Whether an edit helped, judged from many replies to the original request and to the edited one."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

from agentlog.analysis.comparison.contents import said_in_reply
from agentlog.journal.recording import Step
from agentlog.short_text import compact
from agentlog.views.listing import Row

ARM, ORIGINAL, EDITED = "arm", "original", "edited"
Z = 1.959964
"""For 95% intervals."""

_PASSED = {True: "passes", False: "fails", None: "no reply"}


def of_arm(steps: Sequence[Step], arm: str) -> list[Step]:
    return [step for step in steps if step.fields.get(ARM) == arm]


def replies(steps: Sequence[Step]) -> list[str]:
    """A call that failed or was cut off says nothing about the expectation."""
    said = (said_in_reply(step) for step in steps if step.status == "ok")
    return [reply for reply in said if reply is not None]


def assertion(expected: str | None, a_steps: Sequence[Step], b_steps: Sequence[Step]) -> Row:
    """`passed_in_a` and `passed_in_b` are None for an arm that passed only at times."""
    a, b = _arm(expected, a_steps), _arm(expected, b_steps)
    in_a, in_b = (arm["rate"] == 1 if arm["rate"] in (0, 1) else None for arm in (a, b))
    verdict, change = "unknown", None
    if a["rate"] is not None and b["rate"] is not None:
        low, high = difference(a["passed"], a["answered"], b["passed"], b["answered"])
        change = {"rate": round(b["rate"] - a["rate"], 4), "interval": [round(low, 4), round(high, 4)]}
        if low > 0 or high < 0:
            verdict = "improved" if low > 0 else "regressed"
        elif in_a is not None and in_a == in_b:
            verdict = "both_pass" if in_a else "neither_pass"
    return {
        "expected_output": expected,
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


def verdict_lines(result: Row, names: tuple[str, str] = ("A", "B")) -> Iterator[str]:
    """Of an assertion, with samples or without."""
    heading = f"Expected {compact(result['expected_output'])}: {result['verdict']}"
    if "samples" not in result:
        a, b = (_PASSED[result[f"passed_in_{side}"]] for side in "ab")
        yield f"{heading} ({names[0]}: {a}, {names[1]}: {b})"
        return
    found = result["samples"]
    yield heading + (" (cannot tell from these samples)" if result["verdict"] == "unknown" else "")
    for name, arm in zip(names, (found["a"], found["b"]), strict=True):
        line = f"  {name}: {arm['passed']}/{arm['answered']} passed"
        if arm["rate"] is not None:
            line += ", {:.0%} (95% interval {:.0%} to {:.0%})".format(arm["rate"], *arm["interval"])
        yield line + (f"; calls with no reply, not counted: {arm['failed']}" if arm["failed"] else "")
    if change := found["difference"]:
        points = (100 * each for each in (change["rate"], *change["interval"]))
        yield "  difference: {:+.0f} points (95% interval {:+.0f} to {:+.0f})".format(*points)


def _arm(expected: str | None, steps: Sequence[Step]) -> Row:
    said = replies(steps)
    arm: Row = {"answered": len(said), "failed": len(steps) - len(said)}
    passed = sum(expected.casefold() in reply.casefold() for reply in said) if expected else None
    if passed is None or not said:
        return arm | {"passed": passed, "rate": None, "interval": None}
    interval = [round(bound, 4) for bound in wilson(passed, len(said))]
    return arm | {"passed": passed, "rate": round(passed / len(said), 4), "interval": interval}
