"""A list of messages inside a value, as a few lines of talk. Its end says more than its start."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

from agentlog.analysis.exchanges import is_a_chat
from agentlog.short_text import clip_middle, compact
from agentlog.values import Value, plain
from agentlog.values.tagged import TAG

MOST_MESSAGES = 100
_MOST_FIELDS = 24
_MOST_LEVELS = 3
_LEAST_TEXT = 40


def with_short_chats(data: Any, room: int, given: Iterable[Value], most: int) -> Any:
    """None unless it is a chat or holds one, as a graph's state does."""
    if not (chats := {id(chat) for chat in _chats(data)}):
        return None
    known = [one for value in given for chat in _chats(value.data) for one in chat[-MOST_MESSAGES:]]

    def short(item: Any, level: int) -> Any:
        if id(item) in chats:
            newest, rest = item[-most:], iter(known)
            is_in_order = all(one in rest for one in newest if one in known)
            lines, told = _newest_lines(newest, room, known if is_in_order else [])
            return {"chat": [f"… {len(item) - told} earlier"] * (told < len(item)) + lines}
        if not _members(item, level):
            return item
        if type(item) is list:
            return [short(one, level + 1) for one in item]
        return {key: short(one, level + 1) for key, one in item.items()}

    return short(data, 0)


def _chats(data: Any, level: int = 0) -> Iterator[list[Any]]:
    if is_a_chat(data):
        yield data
    else:
        yield from (chat for item in _members(data, level) for chat in _chats(item, level + 1))


def _members(data: Any, level: int) -> list[Any]:
    """Of a small record, or of a list of one, as LangGraph wraps a node's update."""
    if type(data) is dict and TAG not in data and len(data) <= _MOST_FIELDS and level < _MOST_LEVELS:
        return list(data.values())
    return data if type(data) is list and len(data) == 1 and not level else []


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
    # Loaded on first use, as the context that is written at start-up has no chat.
    from agentlog.wire.content_blocks import wording
    from agentlog.wire.conversation import Other
    from agentlog.wire.formats import is_a_message, read_history

    if not is_a_message(item):
        return clip_middle(str(item), room)
    (message,) = read_history([item])
    said = compact(item.get("content")) if Other("unknown") in message.parts else wording(message.parts)
    return f"{message.role}: {clip_middle(said, room)}"
