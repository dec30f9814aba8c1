"""A list of messages inside a value, as a few lines of talk. Its end says more than its start."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from typing import Any

from agentlog.short_text import clip_middle
from agentlog.values import Value, plain
from agentlog.values.tagged import TAG
from agentlog.wire.content_blocks import wording
from agentlog.wire.formats import is_a_message, read_history

MOST_MESSAGES = 100
_MOST_FIELDS = 24
_LEAST_TEXT = 40


def with_short_chats(data: Any, room: int, given: Iterable[Value], most: int) -> dict[str, Any] | None:
    """None unless it is a chat, or a record that has one, as a graph's state does."""
    if not (chats := list(_chats(data))):
        return None
    known = [one for value in given for chat in _chats(value.data) for one in chat[-MOST_MESSAGES:]]

    def short(chat: list[Any]) -> dict[str, list[str]]:
        lines, told = _newest_lines(chat[-most:], room, known)
        return {"chat": [f"… {len(chat) - told} earlier"] * (told < len(chat)) + lines}

    if type(data) is list:
        return short(data)
    return {key: short(item) if item in chats else item for key, item in data.items()}


def _chats(data: Any) -> Iterator[list[Any]]:
    is_record = type(data) is dict and TAG not in data
    for items in islice(data.values(), _MOST_FIELDS) if is_record else [data]:
        ends = (items[0], items[-1]) if type(items) is list and len(items) > 1 else [None]
        if all(type(item) is dict and is_a_message(plain(item)) for item in ends):
            yield items


def _newest_lines(chat: list[Any], room: int, known: list[Any]) -> tuple[list[str], int]:
    """And how many messages they stand for. Those that are `known` are only counted."""
    lines: list[str] = []
    told, longest = 0, max(room, _LEAST_TEXT)
    for is_known, messages in groupby(reversed(chat), key=known.__contains__):
        for run in [list(messages)] if is_known else ([one] for one in messages):
            line = f"… {len(run)} as given" if is_known else _said(plain(run[0]), longest)
            if lines and not is_known and len(line) > room:
                return lines, told
            lines.insert(0, line)
            room, told = room - len(line), told + len(run)
    return lines, told


def _said(item: Any, room: int) -> str:
    if not is_a_message(item):
        return clip_middle(str(item), room)
    (message,) = read_history([item])
    return f"{message.role}: {clip_middle(wording(message.parts), room)}"
