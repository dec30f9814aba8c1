"""LlamaIndex's chunks, events, messages and replies as plain data. Pure, and it reads no stream."""

from __future__ import annotations

import functools
from typing import Any

from agentlog.wire.gen_ai import text_message
from agentlog.wire.loose import Object

# Each integration keeps its provider's own words.
USAGE_HOLDERS = ("usage", "usage_metadata")
USAGE_KEYS = {
    "input_tokens": (
        "prompt_tokens",
        "input_tokens",
        "inputTokens",
        "prompt_token_count",
        "prompt_eval_count",
    ),
    "output_tokens": (
        "completion_tokens",
        "output_tokens",
        "outputTokens",
        "candidates_token_count",
        "eval_count",
    ),
}


@functools.lru_cache(512)
def lineage(kind: type) -> frozenset[str]:
    """The names of the LlamaIndex classes that `kind` is, so that none is imported to ask."""
    ours = ("llama_index", "workflows")
    return frozenset(each.__name__ for each in kind.__mro__ if str(each.__module__).partition(".")[0] in ours)


def is_a(value: object, name: str) -> bool:
    kind: type = type(value)
    return name in lineage(kind)


def simplified(value: Any) -> Any:
    if type(value) is list:
        return [simplified(item) for item in value]
    kind: type = type(value)
    names = lineage(kind)
    if "NodeWithScore" in names:
        node = value.node
        return {
            "text": node.get_content(),
            "score": value.score,
            "id": node.node_id,
            "metadata": node.metadata,
        }
    if "QueryBundle" in names:
        return value.query_str
    if "ChatMessage" in names:
        return {"role": value.role.value, "content": value.content}
    if "AgentOutput" in names:
        return value.structured_response or value.response.content
    if "ToolOutput" in names:
        return simplified(value.content if value.raw_output is None and value.is_error else value.raw_output)
    if names & {"Response", "PydanticResponse", "AgentChatResponse"}:
        return value.response
    if names & {"StreamingResponse", "AsyncStreamingResponse", "StreamingAgentChatResponse"}:
        return "<a stream>"
    if "StopEvent" in names and kind.__name__ == "StopEvent":
        return simplified(value.result)
    if "Event" in names:
        fields = {**vars(value), **dict(value.items())}
        return {
            "event": kind.__name__,
            **{key: simplified(item) for key, item in fields.items() if item is not None},
        }
    return value


def request(given: str | list[Any], options: dict[str, Any]) -> Object:
    messages = [text_message("user", given)] if isinstance(given, str) else [_message(each) for each in given]
    return {"messages": messages, **({"tools": options["tools"]} if options.get("tools") else {})}


def reply(response: Any) -> Object:
    message = getattr(response, "message", None)
    said = text_message("assistant", response.text) if message is None else _message(message)
    places = [response.raw, response.additional_kwargs, getattr(message, "additional_kwargs", None)]
    places[:0] = [_field(place, key) for place in places for key in USAGE_HOLDERS]
    usage = {name: _count(places, keys) for name, keys in USAGE_KEYS.items()}
    return {"model": _field(response.raw, "model"), "messages": [said], "usage": usage}


def _message(message: Any) -> Object:
    if call_id := message.additional_kwargs.get("tool_call_id"):
        result = {"type": "tool_call_response", "id": call_id, "response": message.content}
        return {"role": "tool", "parts": [result]}
    return {"role": message.role.value, "parts": [_part(block) for block in message.blocks]}


def _part(block: Any) -> Object:
    match block.block_type:
        case "text":
            return {"type": "text", "content": block.text}
        case "thinking":
            return {"type": "reasoning", "content": block.content}
        case "tool_call":
            call = {"id": block.tool_call_id, "name": block.tool_name, "arguments": block.tool_kwargs}
            return {"type": "tool_call", **call}
    return {"type": block.block_type}


def _count(places: list[Any], keys: tuple[str, ...]) -> int | None:
    found = (_field(place, key) for place in places for key in keys)
    return next((count for count in found if type(count) is int), None)


def _field(holder: object, key: str) -> Any:
    return holder.get(key) if isinstance(holder, dict) else getattr(holder, key, None)
