"""The earlier steps whose results stand in a model call's newest messages."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterator
from operator import attrgetter
from typing import Any

from agentlog.analysis import exchanges
from agentlog.analysis.groups import Jobs
from agentlog.analysis.origins.sightings import comparable
from agentlog.analysis.origins.traced_values import telling_leaves
from agentlog.journal.recording import Step
from agentlog.journal.records import Error

NEWEST_STEPS = 50
FEW_CALLS = 12
"""A tool or model with no more calls than this is looked at however long ago it ran."""
_LEAST_OF_A_RESULT = 6
_LEAST_OF_A_REPLY = 16
_STARTED = attrgetter("started")


def results_in_request(
    call: Step, steps: list[Step], jobs: Jobs, was_given: Callable[[Step, Any], bool]
) -> Iterator[Step]:
    """The newest first, and of steps with the same result only that one."""
    text = "\n".join(exchanges.new_input(call))
    end = bisect_right(steps, call.started, key=_STARTED)
    rare = (step for named in jobs.by_name.values() if len(named) <= FEW_CALLS for step in named)
    earlier = sorted((step for step in rare if step.started < call.started), key=_STARTED)[-NEWEST_STEPS:]
    answered = exchanges.new_result_ids(call)
    lines = set(text.splitlines())
    seen: list[list[str]] = []
    # A provider runs its own tools within the call, and gives the model their results at once.
    yield from (
        step for step in steps[end : end + NEWEST_STEPS] if step.parent is call and step.tag == "tool"
    )
    worked: list[object] = []
    for step in sorted({*steps[max(0, end - NEWEST_STEPS) : end], *earlier}, key=_STARTED, reverse=True):
        if step.tag == "tool" and step.status == "ok":
            worked.append((step.name, step.args))
        if step.status == "error" and (step.name, step.args) in worked and not _is_told(step, text):
            continue  # The request has the result of the retry.
        if answered and step.tag == "tool" and step.fields.get("call_id") in answered:
            answered.remove(step.fields["call_id"])
            seen.append(_marks(step, was_given, lines))
            yield step
        elif text and step.end and step.end.ended <= call.started:
            marks = _marks(step, was_given, lines)
            if marks and marks not in seen and all(mark in text for mark in marks):
                seen.append(marks)
                yield step


def _is_told(failed: Step, text: str) -> bool:
    return failed.failure is None or _opening(failed.failure.error) in text


def _opening(error: Error) -> str:
    return error.message.partition("\n")[0][:80]


def _marks(step: Step, was_given: Callable[[Step, Any], bool], lines: set[str]) -> list[str]:
    """Texts by which its outcome can be known. A short one must be one of the request's `lines`."""
    if step.tag == "tool" and step.failure:
        said = _opening(step.failure.error)
        return [said] if len(said) >= _LEAST_OF_A_REPLY else [step.name, step.failure.error.type, said]
    if step.answer:
        reply = exchanges.answer_text(step)[:200]
        return [reply] if len(reply) >= _LEAST_OF_A_REPLY and not exchanges.was_shown(step, reply) else []
    if step.result and step.result.d.get("t") == "float" and type(step.result.data) is dict:
        return [f" {step.result.d.get('v')}"]  # NaN or infinity, which equals nothing.
    leaves = (
        (leaf for form in comparable(step.result)[:1] for leaf in telling_leaves(form)) if step.result else ()
    )
    marks = [str(leaf)[:80] for leaf in leaves if not was_given(step, leaf)][:3]
    return marks if sum(map(len, marks)) >= _LEAST_OF_A_RESULT or lines.issuperset(marks) else []
