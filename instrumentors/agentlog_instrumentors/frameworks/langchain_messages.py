"""LangChain's messages, documents and replies as plain data. Pure."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from agentlog.wire.gen_ai import GEN_AI, text_message
from agentlog.wire.loose import Object, mapping

ROLES = {"human": "user", "ai": "assistant", "AIMessageChunk": "assistant", "HumanMessageChunk": "user"}
MESSAGES = "langchain_core.messages.base"
STATE_DEPTH = 4
FINISH_KEYS = ("finish_reason", "stop_reason", "done_reason", "stopReason")


def simplified(value: Any, depth: int = STATE_DEPTH) -> Any:
    """Messages and documents without their many empty fields, and anything else as it is."""
    kind = type(value)
    if depth and kind is dict:
        return {key: simplified(item, depth - 1) for key, item in value.items()}
    if depth and kind is list:
        return [simplified(item, depth - 1) for item in value]
    if kind.__name__ == "TextAccessor":
        return str.__str__(value)  # A message's text is of a subclass.
    if any(each.__name__ == "BaseMessage" and each.__module__ == MESSAGES for each in kind.__mro__):
        extras = {key: getattr(value, key, None) for key in ("name", "tool_calls", "tool_call_id")}
        return {"role": _role(value), "content": value.content, **_present(extras)}
    if kind.__module__ == "langchain_core.documents.base" and kind.__name__ == "Document":
        return {"text": value.page_content, **_present({"id": value.id, "metadata": value.metadata})}
    if (kind.__module__, kind.__name__) == ("langgraph.types", "Command"):
        parts = {key: getattr(value, key) for key in ("goto", "update", "resume", "graph")}
        return simplified(_present(parts), depth)
    return value


def request(messages: list[Any], parameters: Mapping[str, Any]) -> Object:
    chosen = {key: value for key, value in parameters.items() if key in GEN_AI.setting_keys or key == "tools"}
    given = [text_message("user", each) if isinstance(each, str) else _message(each) for each in messages]
    return {"messages": given, **_present(chosen)}


def reply(result: Any) -> Object:
    generations = result.generations[0] if result.generations else []
    first = getattr(generations[0], "message", None) if generations else None
    facts = {**mapping(result.llm_output), **getattr(first, "response_metadata", {})}
    usage = getattr(first, "usage_metadata", None) or mapping(facts.get("token_usage") or facts.get("usage"))
    cached = mapping(usage.get("input_token_details"))
    return {
        "model": facts.get("model_name") or facts.get("model"),
        "messages": [_choice(generation) for generation in generations],
        "usage": {
            "input_tokens": usage.get("input_tokens", usage.get("prompt_tokens")),
            "output_tokens": usage.get("output_tokens", usage.get("completion_tokens")),
            "cache_read_tokens": cached.get("cache_read"),
            "cache_write_tokens": cached.get("cache_creation"),
            "reasoning_tokens": mapping(usage.get("output_token_details")).get("reasoning"),
        },
    }


def is_from_cache(result: Any) -> bool:
    """LangChain marks a reply that it took from its cache with a cost of zero."""
    messages = [getattr(each, "message", None) for group in result.generations for each in group]
    return any(mapping(getattr(each, "usage_metadata", None)).get("total_cost") == 0 for each in messages)


def _choice(generation: Any) -> Object:
    message = getattr(generation, "message", None)
    facts = {**mapping(generation.generation_info), **getattr(message, "response_metadata", {})}
    said = text_message("assistant", generation.text) if message is None else _message(message)
    return {**said, "finish_reason": next((facts[key] for key in FINISH_KEYS if facts.get(key)), None)}


def _message(message: Any) -> Object:
    if call_id := getattr(message, "tool_call_id", None):
        result = {"type": "tool_call_response", "id": call_id, "response": message.content}
        return {"role": "tool", "parts": [{**result, "is_error": message.status == "error"}]}
    blocks = [message.content] if isinstance(message.content, str) else message.content
    parts = [
        {"type": "text", "content": block} if isinstance(block, str) else block
        for block in blocks
        if block and mapping(block).get("type") not in ("tool_use", "tool_call")
    ]
    for call in (*getattr(message, "tool_calls", ()), *getattr(message, "invalid_tool_calls", ())):
        parts.append({"type": "tool_call", "id": call["id"], "name": call["name"], "arguments": call["args"]})
    return {"role": _role(message), "parts": parts}


def _role(message: Any) -> str:
    return str(getattr(message, "role", None) or ROLES.get(message.type, message.type))


def _present(fields: Mapping[str, Any]) -> Object:
    return {key: value for key, value in fields.items() if value is not None and not _is_empty(value)}


def _is_empty(value: object) -> bool:
    return type(value) in (list, tuple, dict) and not value
