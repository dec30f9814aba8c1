"""Writes a call that is known only in gen_ai form as Chat Completions or Messages. Pure."""

from __future__ import annotations

from typing import Any

import msgspec

from agentlog import wire
from agentlog.wire import Format, Message, Prompt, Reasoning, Refusal, Text, ToolCall, ToolResult
from agentlog.wire.conversation import SYSTEM_ROLES, parts_of
from agentlog.wire.formats import CHAT, GEN_AI, MESSAGES
from agentlog.wire.loose import Object, mapping

DEFAULT_MAX_TOKENS = 4096
"""Messages requires a limit."""

# A setting's gen_ai name, and its key in the format.
_SHARED = {name: name for name in ("temperature", "top_p", "max_tokens")}
CHAT_SETTINGS = {
    **_SHARED,
    **{name: name for name in ("seed", "top_k", "frequency_penalty", "presence_penalty")},
    "stop_sequences": "stop",
    "choice.count": "n",
    "reasoning.level": "reasoning_effort",
}
MESSAGES_SETTINGS = {**_SHARED, "top_k": "top_k", "stop_sequences": "stop_sequences"}
# As frameworks name them.
ROLES = {"human": "user", "ai": "assistant", "model": "assistant"}


class Unwritable(Exception):
    pass


def format_for(provider: str | None, model: str) -> Format:
    is_anthropic = provider.lower().startswith("anthropic") if provider else model.startswith("claude")
    return MESSAGES if is_anthropic else CHAT


def written_as(form: Format, body: Object) -> Object:
    prompt = wire.read_request(GEN_AI.name, body)
    if not any(message.parts for message in prompt.messages):
        raise Unwritable("its messages were not recorded")
    for message in prompt.messages:
        message.role = ROLES.get(message.role, message.role)
        for part in message.parts:
            if not isinstance(part, Text | Refusal | Reasoning | ToolCall | ToolResult):
                raise Unwritable(f"{wire.wording([part])} in its messages has no form in {form.name}")
    write, keys = (_messages, MESSAGES_SETTINGS) if form is MESSAGES else (_chat, CHAT_SETTINGS)
    settings = {keys[name]: value for name, value in prompt.settings.items() if name in keys}
    return _filled({"model": prompt.model, **write(prompt)}) | settings


def _chat(prompt: Prompt) -> Object:
    items: list[Object] = []
    for message in (Message("system", prompt.instructions), *prompt.messages):
        items += [
            {"role": "tool", "tool_call_id": result.id, "content": _text(result.response)}
            for result in parts_of([message], ToolResult)
        ]
        calls: list[Object] = [
            {
                "id": call.id,
                "type": "function",
                "function": {"name": call.name, "arguments": _text(call.arguments)},
            }
            for call in parts_of([message], ToolCall)
        ]
        if said := _filled({"content": _words(message), "tool_calls": calls}):
            items.append({"role": message.role, **said})
    tools = [{"type": "function", "function": _tool(tool, "parameters")} for tool in prompt.tools]
    return {"messages": items, "tools": tools}


def _messages(prompt: Prompt) -> Object:
    items: list[Object] = []
    for message in prompt.messages:
        results = [
            {"type": "tool_result", "tool_use_id": result.id, "content": _text(result.response)}
            | _filled({"is_error": result.is_error})
            for result in parts_of([message], ToolResult)
        ]
        calls: list[Object] = [
            {"type": "tool_use", "id": call.id, "name": call.name, "input": mapping(call.arguments)}
            for call in parts_of([message], ToolCall)
        ]
        words = _words(message)
        blocks: list[Object] = [*results, *([{"type": "text", "text": words}] if words else []), *calls]
        if blocks and message.role not in SYSTEM_ROLES:
            role = "assistant" if message.role == "assistant" else "user"
            items.append({"role": role, "content": blocks if results or calls else words})
    tools = [_tool(tool, "input_schema") for tool in prompt.tools]
    return {"system": prompt.system, "messages": items, "tools": tools, "max_tokens": DEFAULT_MAX_TOKENS}


def _tool(tool: wire.Tool, schema_key: str) -> Object:
    schema = tool.parameters or {"type": "object", "properties": {}}
    return _filled({"name": tool.name, "description": tool.description, schema_key: schema})


def _words(message: Message) -> str:
    return "\n".join(part.content for part in message.parts if isinstance(part, Text | Refusal))


def _filled(data: Object) -> Object:
    return {key: value for key, value in data.items() if value}


def _text(data: Any) -> str:
    return data if type(data) is str else msgspec.json.encode(data).decode()
