"""The item that an error's message points at, as in `tools[8].function.name`."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from agentlog.journal.recording import Step
from agentlog.short_text import parsed
from agentlog.values import Value, capture, plain

_POINTER = re.compile(
    r"(?<![\w.])([A-Za-z_]\w*(?:\.[A-Za-z_]\w*)*(?:\.?\[\d{1,6}\]|\.\d{1,6}\b))((?:\.\w+|\.?\[\d{1,6}\])*)"
)
SEARCHED_CHARS = 600


class Pointed(NamedTuple):
    start: str
    """The pointer up to its first index."""
    text: str
    way: list[Any]
    """What stands at `start`, and at each further key that leads anywhere."""
    is_whole: bool

    @property
    def item(self) -> dict[str, Any]:
        return self.way[0] if type(self.way[0]) is dict else {}

    @property
    def value(self) -> Any:
        return self.way[-1]


def pointed_at(message: str, data: Any) -> Pointed | None:
    """The first pointer that leads into this plain data."""
    for start, rest in _POINTER.findall(message[:SEARCHED_CHARS]):
        keys, way = re.findall(r"\w+", start + rest), [data]
        for key in keys:
            if type(way[-1]) is dict and key in way[-1]:
                way.append(way[-1][key])
            elif type(way[-1]) is list and key.isdecimal() and int(key) < len(way[-1]):
                way.append(way[-1][int(key)])
            else:
                break
        if found := way[len(re.findall(r"\w+", start)) :]:
            return Pointed(start, start + rest, found, len(way) > len(keys))
    return None


def pointed_in_request(message: str, step: Step) -> Pointed | None:
    if not _POINTER.search(message[:SEARCHED_CHARS]):
        return None
    return pointed_at(message, parsed((step.request_body() or b"").decode(errors="replace")))


def value_at_pointer(message: str, on_line: Mapping[str, Value]) -> dict[str, Value]:
    """The pointer may start at a variable's name, or at a key of its value or of the JSON in it."""
    if not _POINTER.search(message[:SEARCHED_CHARS]):
        return {}
    kept = {name: parsed(plain(value.data)) for name, value in on_line.items() if value.kept != "opaque"}
    found = next(filter(None, (pointed_at(message, data) for data in (kept, *kept.values()))), None)
    return {found.start: capture(found.way[0])} if found and found.start not in on_line else {}
