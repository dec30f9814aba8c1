"""Finds the spans that repeat a call, where they are met only once finished and in any order."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Hashable
from typing import Any, NamedTuple

REMEMBERED = 8_192


class Cover(NamedTuple):
    """A span of a model call or a tool run."""

    span: int
    parent: int | None
    subject: str
    source: str
    """Who made the span. Two spans of one maker are two calls."""


class Overlaps:
    """Remembers the latest spans. The first to be added stands for the call."""

    def __init__(self) -> None:
        self._known: OrderedDict[Hashable, Any] = OrderedDict()

    def add(self, cover: Cover) -> None:
        self._keep(("is", cover.span, cover.subject), cover.source)
        if cover.parent is not None:
            self._keep(("holds", cover.parent, cover.subject), cover.source)

    def repeats(self, cover: Cover) -> bool:
        """Whether another maker's span of the same subject lies directly around or inside this one."""
        keys = (("holds", cover.span, cover.subject), ("is", cover.parent, cover.subject))
        return any(self._known.get(key, cover.source) != cover.source for key in keys)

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
