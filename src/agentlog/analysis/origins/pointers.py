"""The item that an error's message points at, as in `tools[8].function.name`, or by its type."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from msgspec.structs import replace

from agentlog.analysis.checks.contrasts import Column, Contrast, among_values
from agentlog.journal.recording import Step
from agentlog.journal.records import Error
from agentlog.short_text import parsed
from agentlog.values import Value, capture, plain
from agentlog.values.tagged import TAG
from agentlog.wire.loose import mapping

_POINTER = re.compile(
    r"(?<![\w.])([A-Za-z_]\w*(?:\.[A-Za-z_]\w*)*(?:\.?\[\d{1,6}\]|\.\d{1,6}\b))((?:\.\w+|\.?\[\d{1,6}\])*)"
)
SEARCHED_CHARS = 600
_MOST_ITEMS = 1_000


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


def pointed_value(error: Error, code: str, on_line: Mapping[str, Value]) -> dict[str, Value]:
    """Of those on the failing line, the item that the error is about, if no variable holds it."""
    return _at_its_pointer(error.message, on_line) or _of_the_wrong_type(error, code, on_line)


def _of_the_wrong_type(error: Error, code: str, on_line: Mapping[str, Value]) -> dict[str, Value]:
    """`sum` or `sorted` raises in no frame of its own, so the record that it met is in no local."""
    may_skip_it = re.search(r" (?:if|or) ", code)
    for name, value in on_line.items() if error.type == "TypeError" and not may_skip_it else ():
        items = plain(value.data[:_MOST_ITEMS]) if type(value.data) is list else []
        for one in among_values(Column(items, range(len(items)))):
            if _is_named_by(error, one, items[one.place]) and one.path[-1] in fields_read(code):
                return {f"{name}[{one.place}]": _as_a_value(value.data[one.place])}
    return {}


def _is_named_by(error: Error, odd: Contrast, item: Any) -> bool:
    """The type of its odd field is."""
    if odd.kind != "odd_type" or not odd.path:
        return False
    return type(odd.field_of(item)).__name__ in re.findall(r"\w+", error.message)


def _as_a_value(snapshot: Any) -> Value:
    item, kind = capture(plain(snapshot)), mapping(snapshot).get("cls") if TAG in mapping(snapshot) else None
    return replace(item, d=item.d | {"t": re.split(r"[.:]", str(kind))[-1]}) if kind else item


def fields_read(code: str) -> set[str]:
    """As attributes, or in quotes, as in `row["qty"]`, `row.get("qty")` and `itemgetter("qty")`."""
    return set(re.findall(r"""(?:\.|[\[(,] ?["'])(\w+)(?![\w(])""", code))


def _at_its_pointer(message: str, on_line: Mapping[str, Value]) -> dict[str, Value]:
    """The pointer may start at a variable's name, or at a key of its value or of the JSON in it."""
    if not _POINTER.search(message[:SEARCHED_CHARS]):
        return {}
    kept = {name: parsed(plain(value.data)) for name, value in on_line.items() if value.kept != "opaque"}
    found = next(filter(None, (pointed_at(message, data) for data in (kept, *kept.values()))), None)
    return {found.start: capture(found.way[0])} if found and found.start not in on_line else {}
