"""The data of `model_call`, laid out to be read."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import msgspec

from agentlog.short_text import clip, compact, shared_start
from agentlog.terminal import one_line
from agentlog.views.detail import step_label
from agentlog.views.listing import Row
from agentlog.wire.content_blocks import wording
from agentlog.wire.conversation import SYSTEM_ROLES, Message, Part, Reasoning, Refusal, ToolCall, ToolResult

SECTIONS = ("request", "reply", "changes")
_SHOWN = 100


def model_call_lines(detail: Row) -> Iterator[str]:
    """Recorded text is set off by `|`, so that it cannot pass for a heading."""
    writers: tuple[Callable[[Any], Iterator[str]], ...] = _request, _reply, _changes
    for name, lines in zip(SECTIONS, writers, strict=True):
        if name in detail:
            yield ""
            yield from map(one_line, lines(detail[name]))


def _request(request: Row) -> Iterator[str]:
    yield f"Request to {request['model']}"
    messages = msgspec.convert(request["messages"], list[Message])
    inline = "\n".join(message.text for message in messages if message.role in SYSTEM_ROLES)
    if request["system"] and request["system"].replace("\n", "") != inline.replace("\n", ""):
        yield "  system:"
        yield from _quoted(request["system"].removesuffix(inline))
    for index, message in enumerate(messages):
        yield f"  [{index}] {message.role}:"
        yield from (line for part in message.parts for line in _part(part))
    for tool in request["tools"]:
        yield f"  tool {tool['name']}:"
        yield from _quoted(tool["description"]) if tool.get("description") else ()
        yield from [f"    schema {compact(tool['parameters'])}"] if tool.get("parameters") else ()
    if request["settings"]:
        yield "  settings: " + ", ".join(
            f"{key}={compact(item)}" for key, item in request["settings"].items()
        )


def _reply(choices: list[Row]) -> Iterator[str]:
    for message in msgspec.convert(choices, list[Message]):
        yield "Reply" + (f" ({message.finish_reason})" if message.finish_reason else "")
        yield from (line for part in message.parts for line in _part(part))


def _changes(changes: Row) -> Iterator[str]:
    yield f"Changes since step {step_label(changes['since'])}" + ("" if len(changes) > 1 else ": none")
    if system := changes.get("system"):
        yield f"  {system['change']} the system prompt"
        yield from (f"    {line}" for line in system["diff"])
    for one in changes.get("messages", ()):
        start = f"  {one['change']} [{one['index']}] {one['role']}"
        if "was" in one:
            skipped = max(0, shared_start(one["was"], one["text"]) - _SHOWN // 3)
            yield start
            for sign, text in (("-", one["was"]), ("+", one["text"])):
                yield f"    {sign}{'…' * bool(skipped)}{clip(text[skipped:], _SHOWN)}"
        else:
            yield f"{start}: {clip(one['text'], _SHOWN)}"
    yield from (f"  {one['change']} the tool {one['name']}" for one in changes.get("tools", ()))
    for key, change in changes.get("settings", {}).items():
        yield f"  {key}: {compact(change['was'])} → {compact(change['now'])}"


def _part(part: Part) -> Iterator[str]:
    match part:
        case ToolCall():
            yield f"    calls {wording([part])}" + (f" as {part.id}" if part.id else "")
        case ToolResult():
            yield f"    {'error' if part.is_error else 'result'} of {part.id or part.name}:"
            yield from _quoted(wording([part]))
        case Reasoning() | Refusal():
            yield f"    {type(part).__name__.lower()}:"
            yield from _quoted(part.content)
        case _:
            yield from _quoted(wording([part]))


def _quoted(text: str) -> Iterator[str]:
    return (f"    | {line}" for line in text.removesuffix("\n").split("\n"))
