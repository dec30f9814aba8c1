"""How a fork turned out. Its verdict is the one that `diff` gives."""

from __future__ import annotations

from collections.abc import Iterator

from agentlog.analysis.comparison.replies import judged
from agentlog.journal.recording import Recording
from agentlog.journal.records import headline
from agentlog.terminal import one_line
from agentlog.views.comparison import samples, verdict
from agentlog.views.comparison.diff import diff
from agentlog.views.lineage import ancestry
from agentlog.views.listing import Row

_ARMS = samples.ORIGINAL, samples.EDITED


def fork_report(parent: Recording, fork: Recording) -> Row:
    compared = diff(parent, fork)
    calls = [step for step in fork.steps if step.tag == "llm"]
    report = {
        "id": fork.session.info.id,
        "parent": parent.session.info.id,
        **ancestry(fork.session),
        "reply": compared["response_diff"]["b"],
        "errors": [headline(step.failure.error) for step in calls if step.failure],
        "assertion_result": compared["assertion_result"],
        "metrics_delta": compared["metrics_delta"],
        "caveats": list(fork.notices),
    }
    if report["fork"]["samples"]:
        of_arms = {arm: [judged(call, None) for call in samples.of_arm(calls, arm)] for arm in _ARMS}
        report["replies"] = {arm: samples.replies(found) for arm, found in of_arms.items()}
        report["reply_counts"] = dict(zip(_ARMS, compared["replies"].values(), strict=True))
    return report


def report_lines(report: Row) -> Iterator[str]:
    fork, result = report["fork"], report["assertion_result"]
    yield f"{report['id']}: fork of {fork['session']} at step {fork['step']}"
    names = _ARMS if "samples" in result else (samples.ORIGINAL, "fork")
    yield from map(one_line, verdict.problem_lines(result, names))
    for arm, replies in report.get("reply_counts", {}).items():
        yield from map(one_line, verdict.reply_lines(f"Replies to the {arm} request:", replies))
    if "replies" not in report and report["reply"] is not None:
        yield "Last reply:" if fork["continued"] else "Reply:"
        yield from (f"  {one_line(line)}" for line in report["reply"].split("\n"))
    if result["expected_output"] is None:
        yield "Verdict: unknown (--expect TEXT says what a good reply contains)"
    else:
        yield from map(one_line, verdict.verdict_lines(result, names))
    yield f"Compare: agentlog diff {report['parent']} {report['id']}"
