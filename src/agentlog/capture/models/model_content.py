"""What may be kept of a request or a reply: all but its secrets, or in shapes mode only its outline."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import msgspec

from agentlog import settings
from agentlog.journal.parts import Redactor
from agentlog.values import content, is_plainly_clean, known_checked, redact_data, redact_text
from agentlog.wire.formats import SETTING_KEYS
from agentlog.wire.loose import as_text, mapping, objects, parsed

# Shapes mode keeps only what is listed, so that a field which a provider adds is hidden by default.
_LABELS = frozenset((
    *(SETTING_KEYS - {"text", "stop", "stop_sequences", "reasoning"}),
    "model", "role", "type", "object", "id", "index", "status", "stream", "name", "code", "effort",
    "is_error", "call_id", "tool_call_id", "tool_use_id", "previous_response_id", "finish_reason",
    "stop_reason", "reason", "system_fingerprint", "media_type", "previous_message_id", "execution",
))  # fmt: skip
_OUTLINE_OBJECTS = frozenset((
    "", "message", "function", "function_call", "custom", "usage", "error", "source", "incomplete_details",
    "response_format", "reasoning", "thread",
))  # fmt: skip
_OUTLINE_LISTS = frozenset((
    "messages", "input", "output", "content", "parts", "choices", "tool_calls", "tools", "system",
    "system_instructions", "summary", "data",
))  # fmt: skip
_RESULTS = ("tool_result", "mcp_tool_result", "tool_call_response")
_KEPT_HEADERS = frozenset((
    "content-type", "request-id", "x-request-id", "apim-request-id", "x-amzn-requestid", "retry-after",
    "retry-after-ms", "x-should-retry",
))  # fmt: skip
_KEPT_HEADER_PREFIXES = ("x-ratelimit-", "anthropic-ratelimit-")


def redactor() -> Redactor:
    """`request_part` for one request. A part found clean in an earlier one is not read again."""
    clean = known_checked()

    def redact(key: str, raw: bytes) -> bytes:
        if (digest := hash((key, raw))) in clean:
            return raw
        if (safe := request_part(key, raw)) is raw:
            clean.add(digest)
        return safe

    return redact


def request_part(key: str, raw: bytes) -> bytes:
    """A journal `Redactor`. The same bytes come back when there is nothing to hide."""
    data = parsed(raw)
    if settings.current().shapes_only:
        data = redact_data(data, key)
        is_item = key in _OUTLINE_LISTS and type(data) is dict
        return msgspec.json.encode(_outline(data, "" if is_item else key))
    if is_plainly_clean({key: data}):
        return raw
    redacted = redact_data(data, key)
    return raw if redacted == data else msgspec.json.encode(redacted)


def redacted_reply(body: Any) -> Any:
    """Takes `body` over. The result still holds content: store it through `stored_reply`."""
    if "data" not in mapping(body) and is_plainly_clean(body):
        return body
    # Vectors hold no text, and going through their numbers would cost more than the call.
    rows = objects(mapping(body).get("data"))
    vectors = [row.pop("embedding", None) for row in rows]
    redacted = redact_data(body)
    if redacted != body:
        _drop_token_lists(redacted)
    for row, vector in zip(objects(mapping(redacted).get("data")), vectors, strict=False):
        if vector is not None:
            row["embedding"] = vector
    return redacted


def stored_reply(redacted: Any) -> bytes:
    return msgspec.json.encode(_outline(redacted, "") if settings.current().shapes_only else redacted)


def kept_headers(headers: Mapping[str, str]) -> dict[str, str]:
    """Of a reply's, which go by lower-case name. A short value is a count or a time."""
    return {
        name: redact_text(value) if len(value) > 16 else value
        for name, value in headers.items()
        if name in _KEPT_HEADERS or name.startswith(_KEPT_HEADER_PREFIXES)
    }


def _drop_token_lists(data: Any) -> None:
    """Log probabilities spell the text out again, in pieces too small to be known for a secret."""
    for item in data.values() if type(data) is dict else data if type(data) is list else ():
        _drop_token_lists(item)
    if type(data) is dict and data.get("logprobs"):
        data["logprobs"] = None


def _outline(data: Any, key: str) -> Any:
    if data is None:
        return None
    if type(data) is list and key in _OUTLINE_LISTS and all(type(item) in (dict, str) for item in data):
        return [_outline(item, "") for item in data]
    if type(data) is dict and (key in _OUTLINE_OBJECTS or key.endswith("_tokens_details")):
        # A speaker's name is a person's, and a tool's result is the program's data whatever its keys.
        is_result = data.get("type") in _RESULTS or data.get("role") == "tool"
        hidden = ("name",) * ("role" in data) + ("content",) * is_result
        return {name: _outline(item, "hidden" if name in hidden else name) for name, item in data.items()}
    if type(data) not in (dict, list) and (key in _LABELS or (key.endswith("_tokens") and type(data) is int)):
        return data
    return content(as_text(data))
