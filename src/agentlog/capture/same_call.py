"""One call is one step. This is the rule for when two spans report the same call, live or imported. Pure."""

from __future__ import annotations

import functools
from collections import OrderedDict
from collections.abc import Hashable
from typing import Any, NamedTuple

from agentlog.journal.records import Tag

REMEMBERED = 8_192
_TOOL = "tool "


class CallSpan(NamedTuple):
    """What the rule needs to know of a span."""

    subject: str | None
    """From `subject_of`."""
    sources: tuple[str, ...]
    """The instrumentation that made the span, and then those whose spans were merged into it."""
    number: int = 0
    """The step number that an earlier recording gave it."""
    is_stored: bool = False
    """Its step is complete in the journal, so it can no longer be split if it turns out to be two calls."""


def is_same_call(outer: CallSpan, inner: CallSpan) -> bool:
    """`inner` started directly inside `outer`."""
    if inner.subject is None or inner.subject != outer.subject:
        return False
    if inner.number and outer.number and inner.number != outer.number:
        return False
    if inner.sources[0] not in outer.sources:
        return True
    # One library may wrap its own model client, but a tool inside itself is a recursion.
    return not (inner.subject.startswith(_TOOL) or outer.is_stored or inner.is_stored)


def subject_of(tag: Tag, name: str, operation: object) -> str | None:
    """What a span calls: a chat model, an embedding model or a named tool. None for any other span."""
    if tag == "tool":
        return _TOOL + short_name(name)
    return None if tag != "llm" else "embeddings" if operation == "embeddings" else "chat"


@functools.lru_cache(256)
def short_name(tool: str) -> str:
    """A wrapped method is named with its class, and a model's name for it may have dashes."""
    return tool.rpartition(".")[2].replace("-", "_").lower()


class Overlaps:
    """The latest stored calls, to apply the rule to spans that arrive finished and in any order."""

    def __init__(self) -> None:
        self._known: OrderedDict[Hashable, Any] = OrderedDict()

    def add(self, call: CallSpan, span_id: int, parent_id: int | None) -> None:
        stored = call._replace(is_stored=True)
        self._keep(("is", span_id, call.subject), stored)
        if parent_id is not None:
            self._keep(("inside", parent_id, call.subject), stored)

    def repeats(self, call: CallSpan, span_id: int, parent_id: int | None) -> bool:
        """Whether a stored span, directly around or inside this one, is of the same call."""
        outer = self._known.get(("is", parent_id, call.subject))
        inner = self._known.get(("inside", span_id, call.subject))
        return bool((outer and is_same_call(outer, call)) or (inner and is_same_call(call, inner)))

    def add_reply(self, reply_id: str | None, at: int) -> None:
        if reply_id:
            self._keep(reply_id, at)

    def has_reply(self, reply_id: str, started: int, ended: int) -> bool:
        """Some servers give every reply the same id, so the call must also have begun within the span."""
        return bool(started <= self._known.get(reply_id, -1) <= ended)

    def _keep(self, key: Hashable, value: object) -> None:
        self._known[key] = value
        if len(self._known) > REMEMBERED:
            self._known.popitem(last=False)
