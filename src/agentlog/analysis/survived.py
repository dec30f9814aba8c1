"""Failures that a run went on from. The record seldom tells a harmful one from one that was provided for."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

from agentlog.analysis.agent_runs import is_a_limit
from agentlog.analysis.checks.rejections import quotes_failure
from agentlog.analysis.checks.self_reports import FAILURES
from agentlog.analysis.errors import is_a_mistake, is_on_purpose
from agentlog.analysis.exchanges import is_a_final_tool, is_an_answer, is_an_apology
from agentlog.analysis.failures import Incident
from agentlog.analysis.findings import Finding
from agentlog.analysis.groups import LEAST_FOR_ROUTINE, Jobs
from agentlog.analysis.origins.judge import is_common
from agentlog.analysis.step_tree import lineage
from agentlog.journal.recording import Step

if TYPE_CHECKING:
    from agentlog.analysis.audit import Audit
    from agentlog.analysis.investigation import Investigation

LEAST_OTHER_JOBS = 2
LEAST_FOR_A_BREAKDOWN = 5
NEXT_CALLS = 2

_MOST_LOOKED_AT = 1_000
_OF_A_FAILURE = ("tool_failed", "call_failed", "request_refused", "value_rejected", *FAILURES)
_OF_A_MISS = ("KeyError", "IndexError")


def may_be_harmless(cause: Finding, case: Investigation, audit: Audit) -> bool:
    """It is a failure of a kind that programs allow for, and the run went on to other work."""
    incident, talks = case.incident, case.conversations
    if cause.kind not in _OF_A_FAILURE or (incident and not _may_be_allowed_for(incident, cause)):
        return False
    failed = incident.innermost if incident else cause.step
    tries = case.jobs.by_name.get(failed.name, [])
    if len(tries) >= LEAST_FOR_A_BREAKDOWN and all(call.status == "error" for call in tries):
        return False
    since = incident.failure.at if incident else failed.end.ended if failed.end else failed.started
    later = list(_calls_after(since, case.steps))
    # An agent that is another's tool works for that one's conversation too.
    calls = [step for step in lineage(failed) if step.tag in ("tool", "llm")]
    turns = [turn for call in calls if (turn := case.origins.asker(call) or call) in talks]
    turns += [one for turn in turns for one in islice(talks.later_turns(turn), _MOST_LOOKED_AT)]
    answers = [*later[:1], *(turn for turn in turns if turn.started > since)]
    if any(call.tag == "llm" and is_an_answer(call) and is_an_apology(call) for call in answers):
        return False
    related = {*audit.upstream, *audit.with_histories(turns), *calls}
    is_other_work = partial(_is_other_work, failed, related)
    jobs = (job for job in case.jobs.by_name.values() if any(map(is_other_work, job[-_MOST_LOOKED_AT:])))
    return len(list(islice(jobs, LEAST_OTHER_JOBS))) == LEAST_OTHER_JOBS and any(map(is_other_work, later))


def next_calls(incident: Incident, jobs: Jobs) -> list[Step]:
    """What the thread, task or agent that caught it did next, which shows a reader whether it did harm."""
    raiser, later = incident.innermost, _calls_after(incident.failure.at, jobs.steps)
    root = [*lineage(raiser)][-1]
    near = (call for call in later if call.session is raiser.session)
    own = (call for call in near if call.lane == raiser.lane or root in lineage(call))
    given = [value for value in raiser.args.values() if not is_common(value.data)]

    def is_news(call: Step) -> bool:
        is_routine = len(jobs.by_name[call.name]) >= LEAST_FOR_ROUTINE
        return not is_routine or any(value in given for value in call.args.values())

    return list(filter(is_news, islice(own, NEXT_CALLS)))


def _is_other_work(failed: Step, related: set[Step], call: Step) -> bool:
    """It is no part of the failed call's job, and no report of its error."""
    if call.tag not in ("tool", "llm") or call.status != "ok" or call.name == failed.name:
        return False
    is_related = any(step in related for step in lineage(call) if step.tag != "span") or is_a_final_tool(call)
    texts = (value.data for value in call.args.values() if type(value.data) is str)
    return not (is_related or any(quotes_failure(text, failed) for text in texts))


def _may_be_allowed_for(incident: Incident, cause: Finding) -> bool:
    """No program means to run out of turns or to mix up types, nor to miss a key in what a step gave it."""
    error = incident.root_error
    is_in_a_result = error.type in _OF_A_MISS and cause.step not in incident.all_steps
    is_a_bug = is_a_mistake(error) or (is_in_a_result and not is_on_purpose(error))
    return incident.was_handled and not (is_a_bug or is_a_limit(error))


def _calls_after(time: int, steps: list[Step]) -> Iterator[Step]:
    start = bisect_right(steps, time, key=lambda step: step.started)
    return (step for step in steps[start : start + _MOST_LOOKED_AT] if step.tag in ("tool", "llm"))
