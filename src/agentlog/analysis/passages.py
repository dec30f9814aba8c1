"""The texts and data that a step holds, each with its part in the step."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

import msgspec

from agentlog.analysis import exchanges
from agentlog.analysis.actions import arguments, data_of
from agentlog.analysis.errors import errors_in
from agentlog.analysis.histories import Histories
from agentlog.analysis.typed_values import fold
from agentlog.journal.recording import Step
from agentlog.short_text import parsed
from agentlog.wire.content_blocks import wording
from agentlog.wire.conversation import Part, Reasoning, ToolCall, ToolResult

Role = Literal["prompt", "reply", "args", "result", "output", "error"]

_ESCAPES = re.compile(r"(?:\\u[0-9a-fA-F]{4})+")


@dataclass(slots=True, eq=False)
class Passage:
    """Something that one step was given, or gave."""

    step: Step
    role: Role
    label: str
    data: Any
    at: int
    is_written: bool = False
    """A model wrote it."""
    is_copy: bool = False
    """Usually another step holds the same: a tool's result in a prompt, or a call in a reply."""
    _folded: str | None = None

    @property
    def folded(self) -> str:
        if self._folded is None:
            self._folded = fold(" | ".join(texts_in(self.data)))
        return self._folded


def passages(step: Step, histories: Histories) -> Iterator[Passage]:
    """All that a step holds. Of a request, that is what no earlier step given with `histories` has sent."""
    start, end = step.started, step.end.ended if step.end else step.started
    if head := histories.head(step):
        for _, message in histories.first_sent(step):
            for part in message.parts:
                is_copy = message.role == "assistant" or isinstance(part, ToolResult)
                role = "tool" if isinstance(part, ToolResult) else message.role
                yield Passage(step, "prompt", f"{role} message", _content(part), start, is_copy=is_copy)
        for tool in histories.first_offered(head):
            yield Passage(step, "prompt", f"definition of {tool.name}", msgspec.to_builtins(tool), start)
    if step.tag == "log":
        yield Passage(step, "args", "message", step.name, start)
    if step.args:
        yield Passage(step, "args", "args", arguments(step), start)
    reply = exchanges.reply(step)
    for part in (part for choice in (reply.choices if reply else ()) for part in choice.parts):
        is_call = isinstance(part, ToolCall)
        label = "reasoning" if isinstance(part, Reasoning) else "reply"
        label = f"call of {part.name}" if isinstance(part, ToolCall) else label
        yield Passage(step, "reply", label, _content(part), end, is_written=True, is_copy=is_call)
    if step.answer and not (reply and reply.choices) and (text := exchanges.reply_text(step)):
        yield Passage(step, "reply", "reply", text, end, is_written=True)
    if step.reply_so_far:
        yield Passage(step, "reply", "reply", step.reply_so_far, end, is_written=True)
    for name, text in step.printed.items():
        yield Passage(step, "output", name, text, end)
    if step.result:
        yield Passage(step, "result", "result", data_of(step.result), end)
    if step.failure and step.failure.span == step.first.span:
        for error in errors_in(step.failure.error):
            yield Passage(step, "error", error.type, error.message, end)
            for frame in error.frames:
                if held := {name: data_of(each) for name, each in (frame.values | frame.locals).items()}:
                    yield Passage(step, "error", f"locals of {frame.function}", held, end)


def texts_in(data: Any) -> Iterator[str]:
    """Keys and leaves, also those inside JSON text, whose escapes would hide what a user types."""
    pending = [data]
    while pending:
        data = parsed(pending.pop())
        if type(data) is dict:
            pending += (each for key, item in reversed(data.items()) for each in (item, key))
        elif type(data) is list:
            pending += reversed(data)
        else:
            yield unescaped(str(data))


def unescaped(text: str) -> str:
    """JSON that stands inside other text still has its escapes."""
    return _ESCAPES.sub(lambda found: json.loads(f'"{found[0]}"'), text) if "\\u" in text else text


def _content(part: Part) -> Any:
    if isinstance(part, ToolCall):
        return part.arguments
    if isinstance(part, ToolResult):
        return parsed(part.response)
    return part.content if isinstance(part, Reasoning) else wording([part])
