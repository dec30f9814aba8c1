"""The item that an error's message points at, as in `tools[8].function.name` or `messages.3.content`."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from agentlog.journal.recording import Step
from agentlog.short_text import parsed
from agentlog.values import Value, capture, plain

_POINTER = re.compile(r"(?<![\w.])[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)*(?:\.?\[\d{1,6}\]|\.\d{1,6}\b)")
_SEARCHED_CHARS = 600


def pointed_at(message: str, data: Any) -> tuple[str, Any] | None:
    """The first pointer that leads into this plain data, up to its first index, and what stands there."""
    for pointer in _POINTER.findall(message[:_SEARCHED_CHARS]):
        *keys, index = re.findall(r"\w+", pointer)
        found = data
        for key in keys:
            found = found.get(key) if type(found) is dict else None
        if type(found) is list and int(index) < len(found):
            return pointer, found[int(index)]
    return None


def pointed_in_request(message: str, step: Step) -> tuple[str, Any] | None:
    if not _POINTER.search(message[:_SEARCHED_CHARS]):
        return None
    return pointed_at(message, parsed((step.request_body() or b"").decode(errors="replace")))


def pointed_value(message: str, on_line: Mapping[str, Value]) -> dict[str, Value]:
    """The pointer may start at a variable's name, or at a key of its value or of the JSON in it."""
    if not _POINTER.search(message[:_SEARCHED_CHARS]):
        return {}
    kept = {name: parsed(plain(value.data)) for name, value in on_line.items() if value.kept != "opaque"}
    found = next(filter(None, (pointed_at(message, data) for data in (kept, *kept.values()))), None)
    return {found[0]: capture(found[1])} if found and found[0] not in on_line else {}
