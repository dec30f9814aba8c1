"""Short, printable text from recorded data."""

from __future__ import annotations

from typing import Any

import msgspec

from agentlog.journal.reader import UNDECODABLE
from agentlog.terminal import one_line


def compact(data: object) -> str:
    """Strict JSON on one line, with nothing in it that a terminal would obey."""
    return one_line(as_json(data))


def as_json(data: object) -> str:
    """For searching, and not for printing."""
    return msgspec.json.encode(data).decode()


def parsed(text: Any) -> Any:
    """Tools that answer a model do so in JSON text."""
    try:
        return msgspec.json.decode(text) if type(text) is str and text.startswith(("{", "[")) else text
    except UNDECODABLE:
        return text


def shared_start(one: str, other: str) -> int:
    unequal = (index for index, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(unequal, min(len(one), len(other)))


def clip(text: str, room: int) -> str:
    return text if len(text) <= room + 1 else text[:room] + "…"


def clip_start(text: str, room: int) -> str:
    return text if len(text) <= room + 1 else "…" + text[-room:]


def clip_middle(text: str, room: int) -> str:
    tail = room // 3
    return text if len(text) <= room + 1 else f"{text[: room - tail]}…{text[-tail:]}"


def clip_around(text: str, place: int, room: int) -> str:
    start = max(0, place - room // 3)
    return "…" * bool(start) + clip(text[start:], room)


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
