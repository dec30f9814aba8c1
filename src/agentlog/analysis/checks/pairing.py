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
from agentlog.wire.conversation import Message, Prompt, ToolCall, ToolResult, parts_of
from agentlog.wire.formats import read_history

OF_UNPAIRED_CALLS = r"(?<![\w.])(?:tool.?(?:call|use|result|message|output)|function.?call|role 'tool')"
"""How a provider says that it refused a request for this, and not for a field of a call."""
NEWEST_STEPS = 300
_MOST_LEVELS = 4
_OF_ONE_CALL = re.compile(r"(?i)validation failed|request\.tools|schema|arguments")
_OF_A_HISTORY = re.compile(r"(?i)message|history|chat|conversation|update|state")


class Break(NamedTuple):
    call_id: str
    how: str
    between: str = ""
    """The text of a message that stands between the call and its result."""

    @property
    def text(self) -> str:
        return self.how.format(self.call_id or "no id", clip(self.between, 60))


_NO_CALL = "a result for {}, but not the call that it answers"
NO_RESULT = "the call {}, but not its result"
_TWICE = "two results for {}"
_TOO_EARLY = "the result of {} before its call"
_APART = 'the message "{1}" between the call {0} and its result'


def refused_for(call: Step, asked: Prompt) -> list[Break]:
    """Those that the error may be about. A result with no call is a fault whatever it says."""
    found = list(_breaks_in(asked.messages)) if exchanges.was_refused(call) and not asked.continues else []
    said = complaint(call)
    named = [one for one in found if one.call_id and one.call_id in said]
    return named or [one for one in found if said or one.how == _NO_CALL]


def complaint(call: Step) -> str:
    """Its error's message, if that is about calls and results."""
    said = call.failure.error.message if call.failure else ""
    is_of_pairs = re.search(OF_UNPAIRED_CALLS, said, re.IGNORECASE) and not _OF_ONE_CALL.search(said)
    return said if is_of_pairs else ""


def who_broke_the_history(call: Step, steps: list[Step]) -> Finding | None:
    """A graph's node or a tool, such as one that trims or loads a chat, whose result has what was refused."""
    asked = exchanges.prompt(call) if complaint(call) else None
    if asked is None or not (breaks := refused_for(call, asked)):
        return None
    ended = (one for one in reversed(steps) if one.end and one.end.ended <= call.started)
    earlier, sought = list(islice(ended, NEWEST_STEPS)), breaks[0]
    askers = (one.answer.tool_calls for one in earlier if one.answer)
    was_asked_for = any(one.get("id") == sought.call_id for each in askers for one in each)
    sent = {message.text for message in asked.messages}
    makers = [one for one in earlier if _made(one, sought, sent, was_asked_for=was_asked_for)]
    if makers and any(_was_given(one, sought) for one in earlier[earlier.index(makers[-1]) + 1 :]):
        return None  # It was broken when it was stored.
    # An agent's span holds what its node gave.
    around = {outer for one in makers for outer in lineage(one.parent)}
    if step := next((one for one in makers if one not in around), None):
        text = f"{step.name} left the history with {sought.text}, so step {call.number} was refused"
        return Finding(step, "history_broken", text, (call,))
    return None


def _breaks_in(messages: list[Message]) -> Iterator[Break]:
    every = dict.fromkeys(call.id for call in parts_of(messages, ToolCall))
    answered, waiting = set[str](), dict[str, list[str]]()
    for message in messages:
        results = parts_of([message], ToolResult)
        for name in (result.id for result in results):
            if between := waiting.get(name):
                yield Break(name, _APART, between[0])
            elif between is None and name not in every:
                yield Break(name, _NO_CALL)
            elif between is None and name:
                yield Break(name, _TWICE if name in answered else _TOO_EARLY)
            answered.add(name)
            waiting.pop(name, None)
        for between in waiting.values() if message.role != "assistant" and not results else ():
            between += filter(None, [message.text])
        waiting |= {call.id: [] for call in parts_of([message], ToolCall)}
    yield from (Break(name, NO_RESULT) for name in every if name not in answered)


def _made(step: Step, sought: Break, sent: set[str], *, was_asked_for: bool) -> bool:
    """It gave messages that were then `sent`, and they have the break, which it had not been given."""
    gave = [one for one in _histories_in([step.result]) if {each.text for each in one} - {""} <= sent]
    texts = (one.data for one in step.args.values() if type(one.data) is str)
    if not gave or any(f'"{sought.call_id}"' in text for text in texts):
        return False
    given = list(_histories_in(step.args.values()))
    if sought.how == _APART:
        is_added = _says(gave, sought.between) and not _says(given, sought.between)
        return is_added and sought.call_id in _ids(ToolCall, *given, *gave)
    had_the_result = sought.call_id in _ids(ToolResult, *given)

    def is_a_part(history: list[Message]) -> bool:
        """A node may return only what it adds. A handoff is the last to add to its turn."""
        if sought.how == _NO_CALL:
            return not had_the_result and bool(was_asked_for or _ids(ToolResult, history[:1]))
        may_get_more = "asked_by" not in step.fields and _ids(ToolResult, history[-1:])
        is_only_loaded = was_asked_for and not (given or "asked_by" in step.fields)
        is_open = may_get_more or _ids(ToolCall, history[-1:])
        return sought.how == NO_RESULT and bool(is_open or is_only_loaded)

    is_broken = any(sought in _breaks_in(one) and not is_a_part(one) for one in gave)
    return is_broken and not any(sought in _breaks_in(one) for one in given)


def _was_given(step: Step, sought: Break) -> bool:
    """A call is without its result for a while in every run, so the chat must have gone on."""
    given = _histories_in(step.args.values())
    return any(sought in _breaks_in(one) and bool(one[-1].text) for one in given)


def _says(histories: list[list[Message]], text: str) -> bool:
    return any(message.text == text for history in histories for message in history)


def _ids(kind: type[ToolCall | ToolResult], *histories: list[Message]) -> set[str]:
    parts = (part for history in histories for message in history for part in message.parts)
    return {part.id for part in parts if isinstance(part, kind)}


def _histories_in(values: Iterable[Value | None]) -> Iterator[list[Message]]:
    return (read_history(items) for value in values if value for items in _histories(plain(value.data)))


def _histories(data: Any, level: int = 0) -> Iterator[list[Any]]:
    if type(data) is list and data and all(type(one) is dict and "role" in one for one in data):
        yield data
    elif type(data) in (dict, list) and level < _MOST_LEVELS:
        items = data if type(data) is list else (data[key] for key in data if _OF_A_HISTORY.search(str(key)))
        yield from (found for item in items for found in _histories(item, level + 1))
