"""Failures that a run went on from. The record seldom tells a harmful one from one that was provided for."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator
from itertools import islice

from agentlog.analysis.agent_runs import is_a_limit
from agentlog.analysis.checks.self_reports import FAILURES
from agentlog.analysis.failures import Incident, is_a_mistake, is_on_purpose
from agentlog.analysis.findings import Finding
from agentlog.analysis.groups import LEAST_FOR_ROUTINE, Jobs
from agentlog.analysis.origins.judge import is_common
from agentlog.journal.recording import Step

LEAST_LATER_CALLS = 10
NEXT_CALLS = 2

_MOST_LOOKED_AT = 1_000
_OF_A_FAILURE = ("tool_failed", "call_failed", "request_refused", "value_rejected", *FAILURES)
_OF_A_MISS = ("KeyError", "IndexError")


def may_be_harmless(cause: Finding, incident: Incident | None, jobs: Jobs) -> bool:
    """It is a failure of a kind that programs allow for, and the run then did much more."""
    if cause.kind not in _OF_A_FAILURE or (incident and not _may_be_allowed_for(incident, cause)):
        return False
    first = incident.innermost if incident else cause.step
    namesakes = reversed(jobs.by_name.get(first.name, []))
    last = next((one for one in namesakes if one.status == "error" and one.started > first.started), first)
    since = max(last.started, incident.failure.at if incident else 0)
    worked = [call for call in _calls_after(since, jobs.steps) if call.status == "ok"]
    # Another thread that repeats one call, as a heartbeat does, would go on whatever had failed.
    is_a_heartbeat = len({call.name for call in worked if call.lane != last.lane}) == 1
    return sum(call.lane == last.lane or not is_a_heartbeat for call in worked) >= LEAST_LATER_CALLS


def next_calls(incident: Incident, jobs: Jobs) -> list[Step]:
    """What the thread or task that caught it did next, which shows a reader whether it did harm."""
    raiser, later = incident.innermost, _calls_after(incident.failure.at, jobs.steps)
    own = (call for call in later if call.session is raiser.session and call.lane == raiser.lane)
    given = [value for value in raiser.args.values() if not is_common(value.data)]

    def is_news(call: Step) -> bool:
        is_routine = len(jobs.by_name[call.name]) >= LEAST_FOR_ROUTINE
        return not is_routine or any(value in given for value in call.args.values())

    return list(filter(is_news, islice(own, NEXT_CALLS)))


def _may_be_allowed_for(incident: Incident, cause: Finding) -> bool:
    """No program means to run out of turns or to mix up types, nor to miss a key in what a step gave it."""
    error = incident.root_error
    is_in_a_result = error.type in _OF_A_MISS and cause.step not in incident.all_steps
    is_a_bug = is_a_mistake(error) or (is_in_a_result and not is_on_purpose(error))
    return incident.was_handled and not (is_a_bug or is_a_limit(error))


def _calls_after(time: int, steps: list[Step]) -> Iterator[Step]:
    start = bisect_right(steps, time, key=lambda step: step.started)
    return (step for step in steps[start : start + _MOST_LOOKED_AT] if step.tag in ("tool", "llm"))
