"""Runs the checks that are quick enough for every step."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from itertools import compress

from agentlog.analysis.checks import call_checks, loops
from agentlog.analysis.checks.contrasts import LEAST
from agentlog.analysis.checks.embeddings import other_embedding_model
from agentlog.analysis.checks.odd_replies import odd_replies
from agentlog.analysis.checks.relevance import is_named_by
from agentlog.analysis.checks.result_checks import nans_within, odd_results, odd_types_among_few
from agentlog.analysis.errors import OF_THE_WRONG_TYPE
from agentlog.analysis.findings import RANKS, Finding
from agentlog.analysis.groups import Jobs
from agentlog.journal.lazy_values import stored_results
from agentlog.journal.recording import Step
from agentlog.journal.records import Error

NEWEST_REPLIES = 200
NEWEST_CALLS = 5_000
_OF_A_NAN = re.compile(r"(?i)\bnan\b")


def odd_steps(jobs: Jobs, leads: Callable[[], Collection[Step]], error: Error | None) -> dict[Step, Finding]:
    """What stands out though nothing raised. One for a step; the most telling first.

    `leads` gives the steps that the symptom is known to stem from. Where there are some, only they and the
    newest of a busy tool's calls are compared.
    """
    found = list(_of_models(jobs, error))
    for steps in jobs.by_name.values():
        if len(steps) > NEWEST_CALLS and (known := leads()):
            border = steps[-NEWEST_CALLS]
            older = [step for step in known if step.name == border.name and step.started < border.started]
            found += (
                replace(one, text=f"{one.text}; older calls were not compared")
                for one in _of_tool(steps[-NEWEST_CALLS:], older)
            )
        else:
            found += _of_tool(steps, [])
        if error and error.type in OF_THE_WRONG_TYPE and len(steps) < LEAST:
            found += (one for one in odd_types_among_few(_returned(steps)) if is_named_by(error, one))
        if error and _OF_A_NAN.search(error.message[:300]):
            known_odd = {one.step for one in found}
            found += nans_within([one for one in _returned(steps[-NEWEST_REPLIES:]) if one not in known_odd])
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


def _of_tool(in_a_row: list[Step], older: list[Step]) -> Iterator[Finding]:
    if calls := _returned(in_a_row):
        yield from loops.of_tool(calls)
        yield from odd_results(_returned(older) + calls)


def _returned(steps: list[Step]) -> list[Step]:
    return [step for step in compress(steps, stored_results(steps)) if step.end and step.end.status == "ok"]


def _of_models(jobs: Jobs, error: Error | None) -> Iterator[Finding]:
    # A fork sends its samples again on purpose.
    answered = [step for step in jobs.model_calls if step.answer and "arm" not in step.fields]
    yield from call_checks.cut_replies([step for step in jobs.model_calls if step.answer])
    yield from other_embedding_model(answered, error)
    yield from call_checks.odd_inputs(answered)
    yield from loops.of_tool_requests(answered)
    for job in jobs.of_models:
        newest = job[-NEWEST_REPLIES:]
        replies = [one for one in newest if one.answer and "arm" not in one.fields]
        yield from loops.of_replies(replies)
        yield from odd_replies(replies, error) if error else ()
