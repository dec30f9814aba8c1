"""How a fork turned out. Its verdict is the one that `diff` gives."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from agentlog.journal.recording import Recording
from agentlog.short_text import clip
from agentlog.terminal import one_line
from agentlog.views.comparison import samples
from agentlog.views.comparison.diff import diff
from agentlog.views.lineage import ancestry
from agentlog.views.listing import Row, headline

MAX_REPLIES_SHOWN = 3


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
        arms = (samples.ORIGINAL, samples.EDITED)
        report["replies"] = {arm: samples.replies(samples.of_arm(calls, arm)) for arm in arms}
    return report


def report_lines(report: Row) -> Iterator[str]:
    fork, result = report["fork"], report["assertion_result"]
    yield f"{report['id']}: fork of {fork['session']} at step {fork['step']}"
    for arm, replies in report.get("replies", {}).items():
        counted = Counter(replies)
        yield f"Replies to the {arm} request:" + ("" if counted else " none")
        for reply, times in counted.most_common(MAX_REPLIES_SHOWN):
            yield f"  {times} of {len(replies)}: {one_line(clip(reply, 200))}"
        if len(counted) > MAX_REPLIES_SHOWN:
            yield f"  and {len(counted) - MAX_REPLIES_SHOWN} more"
    if "replies" not in report and report["reply"] is not None:
        yield "Last reply:" if fork["continued"] else "Reply:"
        yield from (f"  {one_line(line)}" for line in report["reply"].split("\n"))
    if result["expected_output"] is None:
        yield "Verdict: unknown (--expect TEXT says what a good reply contains)"
    else:
        names = samples.ORIGINAL, samples.EDITED if "samples" in result else "fork"
        yield from map(one_line, samples.verdict_lines(result, names))
    yield f"Compare: agentlog diff {report['parent']} {report['id']}"
