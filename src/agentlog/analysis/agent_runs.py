"""The calls of the agent's run that a framework raised in. Its frames hold none of their values."""

from __future__ import annotations

import re
from bisect import bisect_right

from agentlog.analysis.failures import Incident
from agentlog.analysis.step_tree import lineage
from agentlog.journal.recording import Step
from agentlog.journal.records import Error

NEWEST_STEPS = 2_000
LAST_CALLS = 3

_LIMIT = re.compile(
    r"(?i)max(?:imum)?.?(?:turn|iteration|step|round)|recursion.limit|(?:usage|call).?limit"
    r"|(?:\d|out of|too many) (?:turns|iterations|steps|rounds)\b"
)


def is_a_limit(error: Error) -> bool:
    return bool(_LIMIT.search(f"{error.type}: {error.message[:300]}"))


def calls_behind(incident: Incident, steps: list[Step]) -> list[Step]:
    """Of the innermost span that failed, the oldest first. None if the program's own code was in charge."""
    error = incident.root_error
    spans = [step for step in incident.all_steps if step.tag == "span"]
    if not spans or any(frame.own for frame in error.frames[:1]):
        return []
    span = max(spans, key=lambda step: step.started)
    own_functions = {frame.function.rpartition(".")[2] for frame in error.frames if frame.own}
    if span.name.rpartition(".")[2] in own_functions:
        return []
    return calls_within(span, steps)


def calls_within(span: Step, steps: list[Step]) -> list[Step]:
    """Its tool and model calls, without those that they made in turn."""
    end = bisect_right(steps, span.end.ended, key=lambda step: step.started) if span.end else len(steps)
    calls = (step for step in steps[max(0, end - NEWEST_STEPS) : end] if step.tag in ("tool", "llm"))
    return [
        call
        for call in calls
        if next((one for one in lineage(call.parent) if one is span or one.tag != "span"), None) is span
    ]


def last_nodes(calls: list[Step]) -> list[Step]:
    """The agents or graph nodes that made the last calls and ended well: the framework had their results."""
    return [call.parent for call in calls[-LAST_CALLS:] if call.parent and call.parent.status == "ok"]


def last_turn(calls: list[Step]) -> list[Step]:
    """The last reply; or, if any ran, the tools that it asked for."""
    replies = [step for step in calls if step.tag == "llm" and (step.request or step.status == "error")]
    if not replies:
        return calls[-1:]
    return [step for step in calls if step.fields.get("asked_by") == replies[-1].first.span] or replies[-1:]
