"""Tool calls and results that do not pair up in a history, and the step that left the history so."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple

from agentlog.analysis import exchanges
from agentlog.analysis.findings import Finding
from agentlog.analysis.step_tree import lineage
from agentlog.journal.recording import Step
from agentlog.short_text import clip
from agentlog.values import Value, plain
from agentlog.wire.conversation import Message, ToolCall, ToolResult, parts_of
from agentlog.wire.formats import read_history

OF_UNPAIRED_CALLS = r"tool.?(?:call|use|result|message|output)|function.?call|role 'tool'"
"""How a provider says that it refused a request for this."""
NEWEST_STEPS = 300
_MOST_LEVELS = 4


class Break(NamedTuple):
    call_id: str
    how: str
    between: str = ""
    """The text of a message that stands between the call and its result."""

    @property
    def text(self) -> str:
        return self.how.format(self.call_id or "no id", clip(self.between, 60))


_NO_CALL = "a result for {}, but not the call that it answers"
_NO_RESULT = "the call {}, but not its result"
_TWICE = "two results for {}"
_TOO_EARLY = "the result of {} before its call"
_APART = 'the message "{1}" between the call {0} and its result'


def breaks_in(messages: list[Message]) -> Iterator[Break]:
    """All but the calls that have no result."""
    every = {call.id for call in parts_of(messages, ToolCall)}
    answered, waiting = set[str](), dict[str, list[str]]()
    for message in messages:
        results = parts_of([message], ToolResult)
        for name in (result.id for result in results):
            if between := waiting.get(name):
                yield Break(name, _APART, between.pop(0))
            elif name not in every:
                yield Break(name, _NO_CALL)
            elif name and between is None:
                yield Break(name, _TWICE if name in answered else _TOO_EARLY)
            answered.add(name)
            waiting.pop(name, None)
        for between in waiting.values() if message.role != "assistant" and not results else ():
            between += filter(None, [message.text])
        waiting |= {call.id: [] for call in parts_of([message], ToolCall)}


def who_broke_the_history(call: Step, steps: list[Step]) -> Finding | None:
    """A graph's node or a tool, such as one that trims or loads a chat, whose result has what was refused."""
    is_refused = call.failure and re.search(OF_UNPAIRED_CALLS, call.failure.error.message, re.IGNORECASE)
    if not (is_refused and exchanges.was_refused(call) and (asked := exchanges.prompt(call))):
        return None
    breaks = [] if asked.continues else _all_breaks(asked.messages, last=len(asked.messages))
    ended = (one for one in reversed(steps) if one.result and one.end and one.end.ended <= call.started)
    earlier = list(islice(ended, NEWEST_STEPS if breaks else 0))
    for each in breaks[:1]:
        makers = [one for one in earlier if _has(each, [one.result]) and not _has(each, one.args.values())]
        # An agent's span holds what its node gave.
        around = {outer for one in makers for outer in lineage(one.parent)}
        for step in [one for one in makers if one not in around][:1]:
            text = f"{step.name} left the history with {each.text}, which step {call.number} was refused for"
            return Finding(step, "history_broken", text, (call,))
    return None


def _all_breaks(messages: list[Message], last: int) -> list[Break]:
    """A call needs a result only if it stands before `last`."""
    answered = {result.id for result in parts_of(messages, ToolResult)}
    calls = parts_of(messages[:last], ToolCall)
    return [*breaks_in(messages), *(Break(one.id, _NO_RESULT) for one in calls if one.id not in answered)]


def _has(sought: Break, values: Iterable[Value | None]) -> bool:
    histories = (found for value in values if value for found in _histories(plain(value.data)))
    return any(_is_in(sought, read_history(items)) for items in histories)


def _is_in(sought: Break, messages: list[Message]) -> bool:
    """A node may return only what it adds: a model's a call, and the tools' their results."""
    if sought.between:
        return any(one.text == sought.between for one in messages)
    has_only_results = all(parts_of([one], ToolResult) for one in messages)
    return not has_only_results and sought in _all_breaks(messages, last=-1)


def _histories(data: Any, level: int = 0) -> Iterator[list[Any]]:
    items = data.values() if type(data) is dict else data if type(data) is list else ()
    if type(data) is list and data and all(type(one) is dict and "role" in one for one in data):
        yield data
    elif level < _MOST_LEVELS:
        yield from (found for item in items for found in _histories(item, level + 1))
