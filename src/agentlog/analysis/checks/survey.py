"""Runs the checks that are quick enough for every step."""

from __future__ import annotations

from collections.abc import Iterator

from agentlog.analysis import exchanges
from agentlog.analysis.checks import call_checks, loops
from agentlog.analysis.checks.result_checks import odd_results
from agentlog.analysis.findings import RANKS, Finding
from agentlog.analysis.groups import Jobs
from agentlog.journal.recording import Step

NEWEST_REPLIES = 200


def odd_steps(jobs: Jobs) -> dict[Step, Finding]:
    """What stands out though nothing raised. One for a step; the most telling first."""
    found = list(_of_models(jobs))
    for namesakes in jobs.by_name.values():
        if calls := [step for step in namesakes if (end := step.end) and end.result and end.status == "ok"]:
            found += [*loops.of_tool(calls), *odd_results(calls)]
    found.sort(
        key=lambda one: (
            one.is_routine,
            one.count > 3 and not one.is_loop,
            RANKS[one.kind],
            -one.step.started,
        )
    )
    first: dict[Step, Finding] = {}
    for finding in found:
        first.setdefault(finding.step, finding)
    return first


def _of_models(jobs: Jobs) -> Iterator[Finding]:
    # A fork sends its samples again on purpose.
    answered = [step for step in jobs.model_calls if step.answer and "arm" not in step.fields]
    yield from call_checks.cut_replies([step for step in jobs.model_calls if step.answer])
    yield from call_checks.other_embedding_model(list(filter(exchanges.is_embedding, answered)))
    yield from call_checks.odd_inputs(answered)
    yield from loops.of_tool_requests(answered)
    for job in jobs.of_models:
        newest = job[-NEWEST_REPLIES:]
        yield from loops.of_replies([one for one in newest if one.answer and "arm" not in one.fields])
