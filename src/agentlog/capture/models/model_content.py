"""What may be kept of a request or a reply: all but its secrets, or in shapes mode only its outline."""

from __future__ import annotations

import functools
from typing import Any

import msgspec

from agentlog import settings
from agentlog.journal.parts import Redactor
from agentlog.values import content, is_secret_name, known_mark, known_secrets, redact_data, redact_text
from agentlog.wire.formats import SETTING_KEYS
from agentlog.wire.loose import mapping, objects, parsed

MAX_CLEAN_DIGESTS = 16_384

# Shapes mode keeps only what is listed, so that a field which a provider adds is hidden by default.
_LABELS = frozenset((
    *(SETTING_KEYS - {"text", "stop", "stop_sequences", "reasoning"}),
    "model", "role", "type", "object", "id", "index", "status", "stream", "name", "code", "effort",
    "is_error", "call_id", "tool_call_id", "tool_use_id", "previous_response_id", "finish_reason",
    "stop_reason", "reason", "system_fingerprint", "media_type",
))  # fmt: skip
_OUTLINE_OBJECTS = frozenset((
    "", "message", "function", "function_call", "custom", "usage", "error", "source", "incomplete_details",
    "response_format", "reasoning",
))  # fmt: skip
_OUTLINE_LISTS = frozenset((
    "messages", "input", "output", "content", "parts", "choices", "tool_calls", "tools", "system",
    "system_instructions", "summary", "data",
))  # fmt: skip
_RESULTS = ("tool_result", "tool_call_response")

# The formats' own keys and words, which the search for secrets need not read on every call.
_ENVELOPE_KEYS = frozenset((
    *(_LABELS | _OUTLINE_OBJECTS | _OUTLINE_LISTS) - {"name", "code", "input", "data"},
    "text", "arguments", "refusal", "annotations", "logprobs", "created", "created_at", "service_tier",
    "stop_sequence", "prompt_tokens", "completion_tokens", "total_tokens", "input_tokens", "output_tokens",
    "prompt_tokens_details", "completion_tokens_details", "input_tokens_details", "output_tokens_details",
    "cached_tokens", "cache_write_tokens", "reasoning_tokens", "thinking_tokens", "audio_tokens",
    "accepted_prediction_tokens", "rejected_prediction_tokens", "cache_read_input_tokens",
    "cache_creation_input_tokens",
))  # fmt: skip
_ENVELOPE_WORDS = frozenset((
    "assistant", "user", "system", "tool", "function", "message", "text", "output_text", "tool_use",
    "tool_result", "tool_calls", "stop", "end_turn", "completed", "default", "response", "chat.completion",
))  # fmt: skip


def request_part(key: str, raw: bytes) -> bytes:
    """A journal `Redactor`. The same bytes come back when there is nothing to hide."""
    if settings.current().shapes_only:
        data = redact_data(parsed(raw), key)
        is_item = key in _OUTLINE_LISTS and type(data) is dict
        return msgspec.json.encode(_outline(data, "" if is_item else key))
    if b'"' not in raw and not is_secret_name(key):
        return raw
    data = parsed(raw)
    if key in _harmless_keys() and _is_clean(data):
        return raw
    redacted = redact_data(data, key)
    return raw if redacted == data else msgspec.json.encode(redacted)


def once_each() -> Redactor:
    """`request_part` for one request, whose journal record and span need some of the same parts."""
    done: dict[tuple[str, bytes], tuple[object, bytes]] = {}

    def redact(key: str, raw: bytes) -> bytes:
        if (key, raw) not in done or done[key, raw][0] is not known_mark():
            done[key, raw] = known_mark(), request_part(key, raw)
        return done[key, raw][1]

    return redact


def history_parts(key: str, items: list[bytes]) -> list[bytes]:
    """`request_part` of each. Most were in the request before, and those found clean are not read again."""
    clean, parts = _clean_digests(known_secrets()), []
    if len(clean) > MAX_CLEAN_DIGESTS:
        clean.clear()
    for raw in items:
        digest = hash((key, raw))
        parts.append(raw if digest in clean else request_part(key, raw))
        if parts[-1] is raw:
            clean.add(digest)
    return parts


@functools.lru_cache(1)
def _clean_digests(secrets: tuple[str, ...]) -> set[int]:
    """Begun anew when a further secret is known."""
    return set()


def redacted_reply(body: Any) -> Any:
    """Takes `body` over. The result still holds content: store it through `stored_reply`."""
    if "data" not in mapping(body) and _is_clean(body):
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


@functools.cache
def _harmless_keys() -> frozenset[str]:
    """AGENTLOG_REDACT may name any of them."""
    return frozenset(key for key in _ENVELOPE_KEYS if not is_secret_name(key))


def _is_clean(data: Any) -> bool:
    """Whether redaction would leave it as it is. All that is not the format's envelope is put to the test."""
    if type(data) is str:
        return data in _ENVELOPE_WORDS or redact_text(data) == data
    if type(data) is list and all(type(item) is dict for item in data):
        return all(map(_is_clean, data))
    if type(data) is not dict:
        return bool(redact_data(data) == data)
    harmless, rest = _harmless_keys(), {}
    for key, item in data.items():
        if key not in harmless:
            rest[key] = item
        elif item and type(item) is not int and not _is_clean(item):
            return False
    return not rest or bool(redact_data(rest) == rest)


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
    return content(data if type(data) is str else msgspec.json.encode(data).decode())
