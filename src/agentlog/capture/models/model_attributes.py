"""A model step's span attributes: a fixed number of them, however long the conversation. Pure."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Sequence
from typing import Any

import msgspec
from msgspec import Raw

from agentlog import attributes as names
from agentlog.capture.texts import cut, json_text
from agentlog.journal.records import Answer
from agentlog.wire.conversation import Media, Message, Other, Part, Prompt, Refusal, Reply, Text
from agentlog.wire.formats import FORMATS
from agentlog.wire.loose import parsed

MAX_PREVIEW_CHARS = 1_000
MAX_REMEMBERED_BYTES = 8_000

_FLOATS = ("temperature", "top_p", "top_k", "frequency_penalty", "presence_penalty")
_LISTS = ("stop_sequences", "encoding_formats")
_FINISH_REASONS = {
    own: convention
    for convention, of_providers in {
        "stop": "end_turn stop_sequence complete completed finish",
        "length": "max_tokens max_output_tokens model_context_window_exceeded",
        "tool_call": "tool_calls tool_use function_call",
        "content_filter": "refusal safety recitation blocklist prohibited_content spii image_safety"
        " content_filtered guardrail_intervened error_toxic",
        "error": "failed malformed_function_call malformed_model_output malformed_tool_use",
    }.items()
    for own in of_providers.split()
}


def preview(redacted: str) -> str:
    return cut(redacted, MAX_PREVIEW_CHARS)


def of_settings(settings: dict[str, Any]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for name, value in settings.items():
        key = names.OUTPUT_TYPE if name == "output_type" else names.REQUEST_PREFIX + name
        if name in _LISTS:
            found[key] = [str(item) for item in (value if type(value) is list else [value])]
        elif type(value) in (str, float) or (type(value) is int and abs(value) < 2**63):
            found[key] = float(value) if name in _FLOATS and type(value) is int else value
    return found


def of_answer(answer: Answer, reply: Reply) -> dict[str, Any]:
    reasons = list(map(_finish_reason, answer.finish))
    found: dict[str, Any] = {
        names.RESPONSE_ID: answer.id,
        names.RESPONSE_MODEL: answer.model,
        names.FINISH_REASONS: reasons or None,
        names.OWN_FINISH_REASONS: None if reasons == answer.finish else answer.finish,
        names.SYSTEM_FINGERPRINT: reply.fingerprint,
        names.ATTEMPTS: len(answer.attempts) if len(answer.attempts) > 1 else None,
        names.REQUEST_STREAM: answer.streamed or None,
        names.TIME_TO_FIRST_CHUNK: answer.first_chunk_ms and answer.first_chunk_ms / 1000,
        names.EMBEDDING_DIMENSIONS: reply.vectors and reply.vectors[1],
    }
    if usage := answer.usage:
        found[names.INPUT_TOKENS], found[names.OUTPUT_TOKENS] = usage.input, usage.output
        found[names.CACHE_READ_TOKENS], found[names.CACHE_WRITE_TOKENS] = usage.cache_read, usage.cache_write
        found[names.REASONING_TOKENS] = usage.reasoning
        found[names.PHOENIX_CACHE_WRITE_TOKENS] = usage.cache_write or None
    return {key: value for key, value in found.items() if value is not None}


def of_media(media: Iterable[Media]) -> dict[str, Any]:
    labels = [each.label for each in media]
    return {names.MEDIA: preview(" ".join(labels))} if labels else {}


def encoded_message(format_name: str, redacted: bytes) -> Raw:
    """Most were in the request before, so short ones are remembered."""
    return (_remembered if len(redacted) <= MAX_REMEMBERED_BYTES else _encoded)(format_name, redacted)


def _encoded(format_name: str, item: bytes) -> Raw:
    return Raw(msgspec.json.encode(_message(FORMATS[format_name].read_message(parsed(item)))))


_remembered = functools.lru_cache(1024)(_encoded)


def whole_prompt(prompt: Prompt, messages: Sequence[object] = ()) -> dict[str, Any]:
    """`messages` are from `encoded_message`, and stand for the prompt's own."""
    found: dict[str, Sequence[object]] = {
        names.INPUT_MESSAGES: messages or [_message(message) for message in prompt.messages],
        names.SYSTEM_INSTRUCTIONS: [_part(part) for part in prompt.instructions],
        names.TOOL_DEFINITIONS: [{"type": "function", **msgspec.to_builtins(tool)} for tool in prompt.tools],
    }
    return {key: json_text(items) for key, items in found.items() if items}


def whole_reply(reply: Reply) -> dict[str, Any]:
    # Phoenix shows no output message that lacks a finish reason.
    messages = [
        _message(each) | {"finish_reason": _finish_reason(each.finish_reason or "unknown")}
        for each in reply.choices
    ]
    return {names.OUTPUT_MESSAGES: json_text(messages)} if messages else {}


def _finish_reason(own: str) -> str:
    """The conventions' word, where they have one."""
    return _FINISH_REASONS.get(own.lower(), own)


def _message(message: Message) -> dict[str, Any]:
    return {"role": message.role, "parts": [_part(part) for part in message.parts]}


def _part(part: Part) -> object:
    """Backends show only the conventions' own kinds of part, and a blob would carry the bytes."""
    match part:
        case Media():
            return Text(part.label)
        case Refusal():
            return Text(part.content)
        case Other():
            return {"type": part.kind}
    return part
