"""A program that could not use a reply may ask the model again, with the same or a mended prompt."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import islice

from agentlog.analysis import exchanges
from agentlog.journal.recording import Step
from agentlog.short_text import parsed
from agentlog.values import Value

A_CORRECTION = re.compile(
    r"(?i)\bonly\b.{0,20}JSON|JSON only|valid JSON"
    r"|(?:answer|reply|response|output|JSON).{0,60} (?:invalid|not valid)|could not be parsed|try again"
)
_NEAR = 20
_MOST_TRIES = 4


def got_json_at_last(logged: Step, steps: list[Step]) -> bool:
    """The reply whose error was logged was asked for again, until one was JSON."""
    tries = _further_tries(*_calls_around(logged, steps), steps)
    is_sound = [type(exchanges.reply_as_data(one)) in (dict, list) for one in tries]
    return True in is_sound and not any(is_sound[:-1])


def accepted_another_reply(failed: Step, steps: list[Step]) -> Iterator[Step]:
    """Later calls of the tool that refused a reply. Only the argument that holds the reply may differ."""
    before, after = _calls_around(failed, steps)
    tries = [*_further_tries(before, after, steps)]
    for call in [one for one in after if (one.name, one.status) == (failed.name, "ok")][:1] if tries else ():
        changed = [value for name, value in failed.args.items() if call.args.get(name) != value]
        is_the_next = call.started > tries[-1].started and call.parent is failed.parent
        if is_the_next and len(changed) == 1 and _is_from(before[0], changed[0]):
            yield call


def _is_from(call: Step, value: Value) -> bool:
    said = exchanges.reply_text(call).strip()
    return value.data == parsed(said) or (type(value.data) is str and value.data.strip() in said)


def _further_tries(before: list[Step], after: list[Step], steps: list[Step]) -> Iterator[Step]:
    if not (before and after and before[0].tag == after[0].tag == "llm") or _is_sampled(before, steps):
        return
    asked = exchanges.new_input(before[0])
    for call in islice((one for one in after if one.tag == "llm"), _MOST_TRIES):
        added = exchanges.new_input(call)
        is_mended = any(map(A_CORRECTION.search, added)) and exchanges.was_shown(call, "".join(asked[-1:]))
        if not asked or not (added == asked or is_mended):
            return
        yield call


def _is_sampled(before: list[Step], steps: list[Step]) -> bool:
    """The prompt had been sent before with no complaint, so each reply counts for itself."""
    calls = [one for one in before if one.tag == "llm"][:2]
    if len(calls) < 2 or exchanges.new_input(calls[0]) != exchanges.new_input(calls[1]):
        return False
    start, end = (bisect_right(steps, one.started, key=lambda step: step.started) for one in calls[::-1])
    return not any(one.failure for one in steps[start:end])


def _calls_around(step: Step, steps: list[Step]) -> tuple[list[Step], list[Step]]:
    """Those before it and those after it, the nearest first."""
    at = bisect_right(steps, step.started, key=lambda one: one.started)
    sides = steps[max(0, at - _NEAR) : at][::-1], steps[at : at + _NEAR]
    before, after = (
        [one for one in side if one.tag in ("tool", "llm") and one is not step] for side in sides
    )
    return before, after
