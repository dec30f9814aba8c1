"""Shortens a long passage that the page has further up, such as a template or a retrieved document."""

from __future__ import annotations

import re
from itertools import islice
from operator import itemgetter
from typing import Any, NamedTuple

import msgspec

from agentlog.short_text import compact, shared_start
from agentlog.views.context.line import Line

LEAST_SHARED = 120
_LEAST_FIELD = 60
_DEPTH_OF_A_VALUE = {"locals": 2, "args": 2, "given": 1, "result": 1, "gave": 0}
"""Where the value itself stands under each key of a line, below its name and its descriptor."""
_NEVER = 1_000
_A_DOCUMENT = 500
_MOST_ALIKE = 3
_MOST_HEADS = 24
_HEAD = 24
_TAIL = 16
_STEPS = tuple(f'{{"tag":"{tag}"' for tag in ("error", "tool", "llm", "span", "log", "vars"))
_INPUTS = ("locals", "callers", "args", "given", "in", "earlier")
_OUTPUTS = ("result", "gave", "out")
_OF_ANY_CALL = ("tag", "step", "session", "model")
_WORD = re.compile(r"\b\w|(?<![^…]).")
_ROLE = re.compile(r"(?:(?:system|user|assistant|tool): )?")
_AT_LEAST_A_TOKEN = re.compile(r"[A-Za-z]+|\d{1,3}|[^\x00-\x7f]{1,4}")


def without_repeats(page: str) -> str:
    """It only shortens lines, so a page that was within its budget stays so."""
    printed = _Printed()
    return "\n".join(printed.shortened(one) if one.startswith(_STEPS) else one for one in page.split("\n"))


class _Passage(NamedTuple):
    text: str
    start: int
    line: Line
    beside: list[str]
    """All the long texts of its line."""

    def shared_with(self, other: str) -> int:
        return shared_start(self.text[self.start :], other)

    def unmistakable(self, shared: str) -> int:
        """Only its start and end are printed again, so it stops where another with that start differs."""
        head = re.escape(shared[:_HEAD])
        found = (text[each.start() :] for text in self.beside for each in re.finditer(head, text))
        if len(alike := list(islice(found, _MOST_HEADS + 1))) > _MOST_HEADS:
            return 0
        lengths = ((shared_start(text, shared), len(text)) for text in alike)
        return min((length for length, whole in lengths if length < whole), default=len(shared))


class _Printed:
    def __init__(self) -> None:
        self._passages: dict[str, list[_Passage]] = {}
        """By their opening: the first few, and the newest."""
        self._pieces: list[str] = []
        """The texts of the line in hand."""
        self._numbers: dict[str, int] = {}
        """By all that a line says but its number."""
        self._fields: dict[tuple[str, str], Line] = {}
        """The line that first has a field of a record, by its name and JSON."""

    def shortened(self, text: str) -> str:
        line, self._pieces = msgspec.json.decode(text), []
        is_whole = line["tag"] == "llm" and "in" in line and "…" not in text
        if is_whole and len(text) > LEAST_SHARED:
            first = self._numbers.setdefault(compact(line | {"step": None}), line["step"])
            if first != line["step"]:
                return compact({key: line[key] for key in _OF_ANY_CALL if key in line} | {"same_as": first})
        if line["tag"] == "error" and len(said := line.get("err_msg", "")) >= LEAST_SHARED:
            # A model is often told it word for word.
            self._note(said, line)
        new = {key: self._within(line[key], line, key) for key in line if key in (*_INPUTS, *_OUTPUTS)}
        return text if new.items() <= line.items() else compact(line | new)

    def _field(self, name: str, data: Any, line: Line, key: str, depth: int) -> Any:
        """Each node of a graph holds its state again. What a call took or gave is evidence, and stays."""
        text = compact(data) if depth >= _DEPTH_OF_A_VALUE.get(key, _NEVER) else ""
        if len(text) >= _LEAST_FIELD and "…" not in text:
            first = self._fields.setdefault((name, text), line)
            if first is not line and line["tag"] == "span":
                return f"({_place(first, line)})"
        return self._within(data, line, key, depth + 1)

    def _within(self, data: Any, line: Line, key: str, depth: int = 0) -> Any:
        if type(data) is dict:
            return {name: self._field(name, item, line, key, depth) for name, item in data.items()}
        if type(data) is list:
            return [self._within(item, line, key, depth + 1) for item in data]
        if type(data) is not str or len(data) < LEAST_SHARED:
            return data
        start = role.end() if key == "earlier" and (role := _ROLE.match(data)) else 0
        return data[:start] + self._once(data[start:], line, is_given=key in _INPUTS or line["tag"] == "span")

    def _once(self, text: str, line: Line, *, is_given: bool) -> str:
        """What a tool or model gave is evidence, unless it gave that before or a local holds it."""

        def counts(other: Line) -> bool:
            if len(text) >= _A_DOCUMENT and other["tag"] == "error" and other is not line:
                return True
            return is_given or (other is not line and _name(other) == _name(line) and "…" not in text)

        short, done, end = "", 0, 0
        for start in (word.start() for word in _WORD.finditer(text)):
            known = self._passages.get(text[start : start + LEAST_SHARED], ()) if start >= end else ()
            if not (shared := [(one.shared_with(text[start:]), one) for one in known if counts(one.line)]):
                continue
            length, longest = max(shared, key=itemgetter(0))
            sure = longest.unmistakable(text[start : start + length])
            if sure < LEAST_SHARED:
                end = start + (sure or length)
                continue
            end, mark = start + sure - _TAIL, f"…({_place(longest.line, line)})…"
            if 3 * len(_AT_LEAST_A_TOKEN.findall(text, start + _HEAD, end)) > 2 * len(mark):
                short, done = short + text[done : start + _HEAD] + mark, end
        self._note(text, line)
        return short + text[done:]

    def _note(self, text: str, line: Line) -> None:
        """No passage reaches across a cut, past which two texts may differ."""
        for piece in text.split("…"):
            self._pieces.append(piece)
            own: dict[str, _Passage] = {}
            for start in (word.start() for word in _WORD.finditer(piece[: 1 - LEAST_SHARED])):
                own.setdefault(
                    piece[start : start + LEAST_SHARED], _Passage(piece, start, line, self._pieces)
                )
            for opening, passage in own.items():
                self._passages.setdefault(opening, [])[_MOST_ALIKE:] = [passage]


def _place(first: Line, line: Line) -> str:
    label = f"{first['session']}:{first['step']}" if "session" in first else first["step"]
    return "as above" if first is line else f"as in step {label}"


def _name(line: Line) -> object:
    return line.get("tool") or line.get("model")
