"""A stream's pieces of text: joins them cheaply, and notes where they were cut, for a replay."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Literal

import msgspec
from msgspec import Struct

from agentlog.wire.loose import NOT_JSON, Object

# By format, the way from an event to its piece of text.
_WAYS: dict[str, tuple[str | int, ...]] = {
    "openai.chat": ("choices", 0, "delta", "content"),
    "openai.completions": ("choices", 0, "text"),
    "openai.responses": ("delta",),
    "anthropic.messages": ("delta", "text"),
}
_LENGTHS = "agentlog.lengths"
_MAX_MISSES = 16


class _Only(Struct, forbid_unknown_fields=True, gc=False):
    """An event with any other member is no bare piece of text."""


class _ChatDelta(_Only):
    content: str
    role: str | None = None
    refusal: None = None
    reasoning: None = None
    reasoning_content: None = None
    tool_calls: None = None


class _ChatChoice(_Only):
    delta: _ChatDelta
    index: Literal[0] = 0
    logprobs: None = None
    finish_reason: None = None
    native_finish_reason: None = None


class _ChatPiece(Struct, gc=False):
    choices: tuple[_ChatChoice]
    error: None = None


class _TextDelta(_Only, tag="text_delta"):
    text: str


class _MessagesPiece(_Only, tag="content_block_delta"):
    index: int
    delta: _TextDelta


_BARE_PIECES: dict[str, Callable[[bytes], Any]] = {
    "openai.chat": msgspec.json.Decoder(_ChatPiece).decode,
    "anthropic.messages": msgspec.json.Decoder(_MessagesPiece).decode,
}


def folded(format_name: str, payloads: list[bytes]) -> list[bytes]:
    """Each run of events that carry only text becomes one event, at half the cost of decoding them all."""
    decode, misses = _BARE_PIECES.get(format_name), 0
    kept: list[bytes] = []
    run: list[Any] = []
    for at, payload in enumerate(payloads):
        if decode is None or misses > _MAX_MISSES:
            return kept + payloads[at:]
        try:
            run.append(decode(payload))
        except NOT_JSON:
            kept += *_joined(run, payloads[at - len(run) : at]), payload
            run, misses = [], misses + 1
    return kept + _joined(run, payloads[len(payloads) - len(run) :])


def _joined(run: list[Any], payloads: list[bytes]) -> list[bytes]:
    """The first and the last stay as they came, for what servers say beside the text."""
    if len(run) < 4:
        return payloads
    first, *middle, _ = run
    event: Object
    if type(first) is _ChatPiece:
        texts = [piece.choices[0].delta.content for piece in middle]
        event = {"choices": [{"delta": {"content": "".join(texts)}}]}
    elif len(texts := [piece.delta.text for piece in middle if piece.index == first.index]) == len(middle):
        event = {"type": "content_block_delta", "index": first.index, "delta": {"text": "".join(texts)}}
    else:
        return payloads
    event[_LENGTHS] = list(filter(None, map(len, texts)))
    return [payloads[0], msgspec.json.encode(event), payloads[-1]]


def take_lengths(format_name: str, events: list[Object]) -> list[int]:
    """The length of each piece of text. Takes `folded`'s notes off the events."""
    way = _WAYS.get(format_name, ())
    if format_name == "openai.responses":
        events = [event for event in events if event.get("type") == "response.output_text.delta"]
    lengths: list[int] = []
    found: Any
    for found in events:
        if type(noted := found.pop(_LENGTHS, None)) is list:
            lengths += [length for length in noted if type(length) is int]
            continue
        try:
            for turn in way:
                found = found[turn]
        except (LookupError, TypeError):
            continue
        if found and type(found) is str:
            lengths.append(len(found))
    return lengths
