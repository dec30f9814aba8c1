"""Shortens a long text that an earlier step's line has, such as a template that many calls fill."""

from __future__ import annotations

import re
from itertools import takewhile
from operator import eq
from typing import Any

import msgspec

from agentlog.short_text import compact
from agentlog.views.context.step_lines import Line

LEAST_SHARED = 120
_HEAD = 24
_TAIL = 16
_STEPS = tuple(f'{{"tag":"{tag}"' for tag in ("error", "tool", "llm", "span", "log", "vars"))
_INPUTS = ("locals", "callers", "args", "given", "in", "earlier")
_OUTPUTS = ("result", "gave", "out")
_OF_ANY_CALL = ("tag", "step", "session", "model")
_ROLE = re.compile(r"(?:(?:system|user|assistant|tool): )?")
_AT_LEAST_A_TOKEN = re.compile(r"[A-Za-z]+|\d{1,3}|[^\x00-\x7f]{1,4}")


def without_repeats(page: str) -> str:
    """It only shortens lines, so a page that was within its budget stays so."""
    printed = _Printed()
    return "\n".join(printed.shortened(one) if one.startswith(_STEPS) else one for one in page.split("\n"))


class _Printed:
    def __init__(self) -> None:
        self._first: dict[str, tuple[str, Line]] = {}
        """By the start of a text."""
        self._numbers: dict[str, int] = {}
        """By all that a line says but its number."""

    def shortened(self, text: str) -> str:
        line = msgspec.json.decode(text)
        is_whole = line["tag"] == "llm" and "in" in line and "…" not in text
        if is_whole and len(text) > LEAST_SHARED:
            first = self._numbers.setdefault(compact(line | {"step": None}), line["step"])
            if first != line["step"]:
                return compact({key: line[key] for key in _OF_ANY_CALL if key in line} | {"same_as": first})
        if line["tag"] == "error" and len(said := line.get("err_msg", "")) >= LEAST_SHARED:
            # A model is often told it word for word.
            self._first.setdefault(said[:LEAST_SHARED], (said, line))
        new = {key: self._within(line[key], line, key) for key in (*_INPUTS, *_OUTPUTS) if key in line}
        return text if new.items() <= line.items() else compact(line | new)

    def _within(self, data: Any, line: Line, key: str) -> Any:
        if type(data) is dict:
            return {name: self._within(item, line, key) for name, item in data.items()}
        if type(data) is list:
            return [self._within(item, line, key) for item in data]
        if type(data) is not str or len(data) < LEAST_SHARED:
            return data
        start = role.end() if key == "earlier" and (role := _ROLE.match(data)) else 0
        return data[:start] + self._once(data[start:], line, is_given=key in _INPUTS or line["tag"] == "span")

    def _once(self, text: str, line: Line, *, is_given: bool) -> str:
        """What a tool or model gave is evidence of its own, unless it is seen to have given that before."""
        start, is_cut = text[:LEAST_SHARED], "…" in text
        earlier, first = self._first.setdefault(start, (text, line))
        if first is line:
            if text != earlier:
                # A step's number would not tell its two texts apart, so it stands only for what they share.
                self._first[start] = f"{earlier[: _shared_length(text, earlier)]}…", line
            return text
        if not (is_given or (_name(first) == _name(line) and not is_cut)):
            return text
        is_equal = text == earlier and not is_cut
        end = len(text) if is_equal else _shared_length(text, earlier) - _TAIL
        label = f"{first['session']}:{first['step']}" if "session" in first else first["step"]
        mark = f"…(as in step {label})" + "…" * (not is_equal)
        is_shorter = 3 * len(_AT_LEAST_A_TOKEN.findall(text, _HEAD, max(end, 0))) > 2 * len(mark)
        return text[:_HEAD] + mark + text[end:] if is_shorter else text


def _shared_length(text: str, earlier: str) -> int:
    """Up to any cut, past which the two may differ."""
    return sum(takewhile(bool, map(eq, text.partition("…")[0], earlier)))


def _name(line: Line) -> object:
    return line.get("tool") or line.get("model")
