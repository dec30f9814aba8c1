"""The outline of a request or a reply, which is all that shapes mode keeps of it."""

from __future__ import annotations

from typing import Any

from agentlog.values import content
from agentlog.wire.formats import GEN_AI
from agentlog.wire.loose import as_text

# Shapes mode keeps only what is listed, so that a field which a provider adds is hidden by default.
_LABELS = frozenset((
    *(GEN_AI.setting_keys - {"text", "stop", "stop_sequences", "reasoning"}),
    "model", "role", "type", "object", "id", "index", "status", "stream", "name", "code", "effort",
    "is_error", "call_id", "tool_call_id", "tool_use_id", "previous_response_id", "finish_reason",
    "stop_reason", "reason", "system_fingerprint", "media_type", "previous_message_id", "execution",
    "service_tier", "speed", "web_search_requests",
))  # fmt: skip
_OUTLINE_OBJECTS = frozenset((
    "", "message", "function", "function_call", "custom", "usage", "error", "source", "incomplete_details",
    "response_format", "reasoning", "thread", "cache_creation", "server_tool_use",
))  # fmt: skip
_OUTLINE_LISTS = frozenset((
    "messages", "input", "output", "content", "parts", "choices", "tool_calls", "tools", "system",
    "system_instructions", "summary", "data", "contents", "iterations",
))  # fmt: skip
_RESULTS = ("tool_result", "mcp_tool_result", "tool_call_response")


def of_part(data: Any, key: str) -> Any:
    """For the value of a request's key, or one item of it."""
    return outline(data, "" if key in _OUTLINE_LISTS and type(data) is dict else key)


def outline(data: Any, key: str = "") -> Any:
    if data is None:
        return None
    if type(data) is list and key in _OUTLINE_LISTS and all(type(item) in (dict, str) for item in data):
        return [outline(item, "") for item in data]
    if type(data) is dict and (key in _OUTLINE_OBJECTS or key.endswith("_tokens_details")):
        # A speaker's name is a person's, and a tool's result is the program's data whatever its keys.
        is_result = data.get("type") in _RESULTS or data.get("role") == "tool"
        hidden = ("name",) * ("role" in data) + ("content",) * is_result
        return {name: outline(item, "hidden" if name in hidden else name) for name, item in data.items()}
    if type(data) not in (dict, list) and (key in _LABELS or (key.endswith("_tokens") and type(data) is int)):
        return data
    return content(as_text(data))
