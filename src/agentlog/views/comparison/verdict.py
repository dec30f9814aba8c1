"""Whether an expectation holds on each side, as data and in words."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from agentlog.analysis.comparison.replies import Judged
from agentlog.short_text import clip, compact
from agentlog.views.comparison import samples
from agentlog.views.listing import Row

VERDICTS = {
    (False, True): "improved",
    (True, False): "regressed",
    (True, True): "both_pass",
    (False, False): "neither_pass",
}
MAX_PROBLEMS_SHOWN = MAX_REPLIES_SHOWN = 3

_PASSED = {True: "passes", False: "fails", None: "no reply"}


def assertion(expected: str | None, a: list[Judged], b: list[Judged], planned: tuple[int, int]) -> Row:
    """`planned` is how many samples each side was to have, or 0 for a side with one call."""
    if any(planned):
        found = samples.assertion(samples.arm(a, planned[0]), samples.arm(b, planned[1]))
    else:
        in_a, in_b = (calls[0].passed if calls else None for calls in (a, b))
        verdict = "unknown" if in_a is None or in_b is None else VERDICTS[in_a, in_b]
        found = {"passed_in_a": in_a, "passed_in_b": in_b, "verdict": verdict}
    problems = {"a": _problem_rows(a), "b": _problem_rows(b)}
    return {"expected_output": expected, **found} | ({"problems": problems} if any(problems.values()) else {})


def problem_lines(result: Row, names: tuple[str, str] = ("A", "B")) -> Iterator[str]:
    for name, side in zip(names, "ab", strict=True):
        problems = _problems(result, side)
        for problem in problems[:MAX_PROBLEMS_SHOWN]:
            if arm := result.get("samples", {}).get(side):
                yield f"{name}, {problem['count']} of {arm['planned']}: the call {problem['text']}"
            else:
                yield f"{name}: the call {problem['text']}"
        if more := sum(problem["count"] for problem in problems[MAX_PROBLEMS_SHOWN:]):
            yield f"{name}: {more} more with other problems (--json lists them)"


def reply_lines(heading: str, replies: list[Row]) -> Iterator[str]:
    yield heading + ("" if replies else " none")
    total = sum(reply["count"] for reply in replies)
    for reply in replies[:MAX_REPLIES_SHOWN]:
        mark = f" ({reply['problem'].replace('_', ' ')})" if reply["problem"] else ""
        yield f"  {reply['count']} of {total}{mark}: {clip(reply['text'], 200)}"
    if len(replies) > MAX_REPLIES_SHOWN:
        yield f"  and {len(replies) - MAX_REPLIES_SHOWN} more"


def verdict_lines(result: Row, names: tuple[str, str] = ("A", "B")) -> Iterator[str]:
    heading = f"Expected {compact(result['expected_output'])}: {result['verdict']}"
    if "samples" not in result:
        yield f"{heading} ({names[0]}: {_passed(result, 'a')}, {names[1]}: {_passed(result, 'b')})"
        return
    found = result["samples"]
    yield heading + (" (cannot tell from these samples)" if result["verdict"] == "unknown" else "")
    for name, arm in zip(names, (found["a"], found["b"]), strict=True):
        line = f"  {name}: {arm['passed'] or 0}/{arm['answered']} passed"
        if arm["rate"] is not None:
            line += ", {:.0%} (95% interval {:.0%} to {:.0%})".format(arm["rate"], *arm["interval"])
        line += f"; calls with no reply, not counted: {arm['failed']}" if arm["failed"] else ""
        yield line + (f"; not sent: {arm['unsent']}" if arm["unsent"] else "")
    if change := found["difference"]:
        points = (100 * each for each in (change["rate"], *change["interval"]))
        yield "  difference: {:+.0f} points (95% interval {:+.0f} to {:+.0f})".format(*points)


def _problem_rows(calls: list[Judged]) -> list[Row]:
    counts = Counter(call.problem for call in calls if call.problem)
    return [{**problem._asdict(), "count": count} for problem, count in counts.most_common()]


def _problems(result: Row, side: str) -> list[Row]:
    return list(result["problems"][side]) if "problems" in result else []


def _passed(result: Row, side: str) -> str:
    passed, problems = result[f"passed_in_{side}"], _problems(result, side)
    return problems[0]["kind"].replace("_", " ") if passed is False and problems else _PASSED[passed]
