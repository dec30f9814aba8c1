"""Signs that a model only passed on what its tools gave it, or their lack of an answer."""

from __future__ import annotations

import json
import re
from itertools import islice
from typing import Any

from agentlog.analysis.actions import data_of
from agentlog.analysis.errors import is_of_parsing, is_own_check, unread_text
from agentlog.analysis.exchanges import answer_text, is_an_apology, new_input
from agentlog.analysis.investigation import Investigation
from agentlog.analysis.origins.judge import words
from agentlog.analysis.origins.sightings import leaves, numbers_in
from agentlog.journal.recording import Step
from agentlog.journal.records import Error
from agentlog.short_text import compact
from agentlog.wire.loose import parsed

_MOST_LEAVES = 300
_OF_A_VALUE = re.compile(r"[{\[]|(?<!\w)(?<!\w-)(?![45]\d\d [A-Z])\d")
"""JSON, or a number that is no HTTP status."""
_DECLINES = re.compile(
    r"(?i)\b(?:no|not|none|null|nan|nothing|cannot|unable|missing|empty|unavailable|offline|later)\b|n\Wt\b"
)
_NOT_TO_BE_HAD = re.compile(
    r"(?i)^unknown\b|\bunavailable\b|\bnot (?:available|(?:be )?found)\b|\bno (?:\w+ )?(?:data|information)\b"
)
_EMPTY = ("", "none", "n/a", "[]", "{}")
_UNREADABLE = re.compile(r"(?i)\s*(?:<!doctype|<html|%PDF-)")


def may_only_relay(call: Step, error: Error, case: Investigation) -> bool:
    """A model that has a sound value and words it wrongly is at fault. This one may have had none."""
    results = [data_of(tool.result) for tool in _feeders(call, case) if tool.result]
    if not results:
        return False
    said, given = answer_text(call)[:4_000].strip(), _fields(results)
    unread = unread_text(error.message)
    if is_of_parsing(error) and not _OF_A_VALUE.search(said):
        had_no_number = unread and " " in said and not any(_is_a_number(text) for _, text in given)
        if had_no_number or _may_rightly_decline(said, given):
            return True
    if unread:
        texts = (text for _, text in given if 2 * len(text) >= len(unread) and not _is_a_number(text))
        return any(text in unread.casefold() for text in texts)
    if is_own_check(error) and (figures := numbers_in(said)) and parsed(said) == said:
        return all(any(number in numbers_in(text) for _, text in given) for number in figures)
    own = _fields(parsed(said))
    bare = {text for _, text in given}
    return bool(own) and all((key, text) in given or (not key and text in bare) for key, text in own)


def has_no_answer(call: Step) -> bool:
    """It apologises, or says that something is not to be had and gives no value."""
    said = answer_text(call)[:300]
    return is_an_apology(call) or bool(_NOT_TO_BE_HAD.search(said) and not _OF_A_VALUE.search(said))


def _may_rightly_decline(said: str, given: set[tuple[str, str]]) -> bool:
    """It had a web page or a PDF, or says no without naming a field that it was given."""
    held = {word for key, text in given if text not in _EMPTY for word in words(key)}
    is_a_no = _DECLINES.search(said) is not None and held.isdisjoint(words(said))
    return is_a_no or any(_UNREADABLE.match(text) for _, text in given)


def _feeders(call: Step, case: Investigation) -> list[Step]:
    """The tools of the turn before, and those whose values are in its prompt."""
    talks = case.conversations
    if call not in talks:
        return []
    quoted = (one.step for one in case.trail.links.get(call, ()) if one.step.tag == "tool")
    # A result of short or common values cannot be traced, but may stand there whole.
    before = (step for step in reversed(case.steps) if step.started < call.started and step.tag == "tool")
    whole = (step for step in islice(before, 1) if _stands_in(" ".join(new_input(call)), step))
    return [*talks.tools_before(call), *quoted, *whole]


def _stands_in(prompt: str, tool: Step) -> bool:
    data = data_of(tool.result) if tool.result else None
    return data is not None and any(text in prompt for text in (str(data), json.dumps(data), compact(data)))


def _fields(data: Any) -> set[tuple[str, str]]:
    """Each leaf with its nearest key."""
    return {
        (next((key for key in reversed(path) if type(key) is str), ""), str(leaf).casefold())
        for path, leaf in islice(leaves(data), _MOST_LEAVES)
    }


def _is_a_number(text: str) -> bool:
    return type(parsed(text)) in (int, float)
