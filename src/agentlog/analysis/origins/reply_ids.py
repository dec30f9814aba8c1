"""An SDK's reply object is unlike the recorded reply, but holds an id that only its call has."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import islice
from typing import Any

from agentlog.analysis.origins.sightings import leaves
from agentlog.journal.recording import Step
from agentlog.short_text import parsed

_ID_KEYS = ("id", "call_id", "response_id")
_MOST_LEAVES = 200
_LEAST_CHARS = 5


def ids_in(data: Any) -> set[str]:
    """Empty for a list, or a record with a list of messages: a history is not its one reply's."""
    held = list(islice(leaves(data), _MOST_LEAVES)) if type(data) is dict else []
    if any("messages" in path for path, _ in held):
        return set()
    found = (leaf for path, leaf in held if path and path[-1] in _ID_KEYS)
    return {leaf for leaf in found if type(leaf) is str and len(leaf) >= _LEAST_CHARS}


def call_with(ids: set[str], calls: Iterable[Step], before: int) -> Step | None:
    """Some servers give every reply the same id, and then it tells nothing."""
    answered = (step for step in calls if step.end and step.end.ended <= before) if ids else ()
    found = list(islice((step for step in answered if not ids.isdisjoint(_ids_of(step))), 2))
    return found[0] if len(found) == 1 else None


def call_holding(data: Any, call: Step | None) -> Step | None:
    """The call, if the data is its message as plain data, as boto3 gives it with no id."""
    if not (call and call.answer and type(data) is dict and data.get("role") == "assistant"):
        return None
    body = parsed(bytes(call.answer.body or b"").decode(errors="replace"))
    return call if _is_within(data, body) else None


def _is_within(part: object, whole: object) -> bool:
    items = whole.values() if type(whole) is dict else whole if type(whole) is list else ()
    return part == whole or any(_is_within(part, item) for item in items)


def _ids_of(call: Step) -> list[object]:
    return [call.answer.id, *(asked.get("id") for asked in call.answer.tool_calls)] if call.answer else []
