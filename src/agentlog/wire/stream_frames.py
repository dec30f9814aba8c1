"""The ways that a body is cut into events. All are read and stored as server-sent events, and written back.

The others are JSON lines, a JSON array, the binary frames of AWS and the messages of a WebSocket.
"""

from __future__ import annotations

import base64
import binascii
import codecs
import functools
import re
import struct
import zlib
from collections.abc import Iterator
from typing import Any, Literal

import msgspec

from agentlog.wire.loose import NOT_JSON, as_text, mapping, parsed, string

Framing = Literal["sse", "sse-crlf", "ndjson", "json-array", "aws-eventstream"]

AWS_CONTENT_TYPE = "application/vnd.amazon.eventstream"
DONE = "[DONE]"

_AWS_PRELUDE = struct.Struct(">II4x")
_AWS_NAME = re.compile(rb":(event-type|exception-type|error-code)\x07..(\w+)", re.DOTALL)
_SSE_START = re.compile(rb"\s*(?:data|event|id|retry)?:|\s*[^\s{\[<].{0,2000}?[\r\n]data:", re.DOTALL)
_LINES_START = re.compile(rb"\s*\{[^\n]*\}\s*\n\s*\{")
_LINES_TYPE = re.compile("ndjson|jsonl|stream\\+json")
_NAME = re.compile("(?m)^event: *(.*?) *$")
_split_array = msgspec.json.Decoder(list[msgspec.Raw]).decode


def event(data: object, name: str = "") -> str:
    return (f"event: {name}\n" if name else "") + f"data: {as_text(data)}\n\n"


def message_event(message: bytes) -> bytes:
    """In JSON a raw line break can only be white space."""
    return b"data: " + message.replace(b"\r", b"").replace(b"\n", b"") + b"\n\n"


def data_of(event: str) -> str:
    if event.startswith("{"):  # Google breaks a stream off with a bare error.
        return event.strip()
    return "\n".join(line[5:] for line in event.split("\n") if line.startswith("data:")).strip()


def name_of(event: str) -> str:
    return found[1] if (found := _NAME.search(event)) else ""


def as_events(body: bytes, content_type: str) -> tuple[Framing, bytes] | None:
    """None for a body that is no stream. Servers mislabel text streams, so the body itself decides."""
    if (labelled := framing_of(content_type)) == "aws-eventstream":
        return labelled, b"".join(_from_aws(body))
    body = body.removeprefix(codecs.BOM_UTF8)
    if _SSE_START.match(body):
        if b"\r" not in body:
            return "sse", body
        return "sse-crlf" if b"\r\n" in body else "sse", body.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if body[:64].lstrip().startswith(b"["):
        return ("json-array", b"".join(map(message_event, items))) if (items := _array_items(body)) else None
    if labelled == "ndjson" or (b"\n" in body and _LINES_START.match(body)):
        *lines, last = body.split(b"\n")
        return "ndjson", b"".join(map(message_event, filter(bytes.strip, lines))) + message_event(last)[:-2]
    return None


@functools.lru_cache(64)
def framing_of(content_type: str) -> Framing:
    """As far as the label tells."""
    if content_type.startswith(AWS_CONTENT_TYPE):
        return "aws-eventstream"
    return "ndjson" if _LINES_TYPE.search(content_type) else "sse"


def framed(framing: Framing, events: list[str], *, is_whole: bool) -> list[bytes]:
    """The reverse of `as_events`: one chunk for each event."""
    match framing:
        case "aws-eventstream":
            return list(map(_aws_frame, events))
        case "sse-crlf":
            events = [each.replace("\n", "\r\n") for each in events]
        case "ndjson":
            events = [data_of(each) + "\n" for each in events]
        case "json-array":
            events = [("\n,\r\n" if at else "[") + data_of(each) for at, each in enumerate(events)]
            events += ["\n]"] * is_whole
    return [each.encode(errors="replace") for each in events]


def _array_items(body: bytes) -> list[bytes]:
    """Of an array that was cut off, those that are whole. Google ends each at the start of a line."""
    for text in (body, body + b"]", body.rpartition(b"\n}")[0] + b"}]"):
        try:
            return [msgspec.json.format(item, indent=-1) for item in _split_array(text)]
        except NOT_JSON:
            continue
    return []


def _from_aws(body: bytes) -> Iterator[bytes]:
    """A chunk holds a model's own event. Any other event is put under its name."""
    start = 0
    while start + _AWS_PRELUDE.size <= len(body):
        length, header_length = _AWS_PRELUDE.unpack_from(body, start)
        headers_end, end = start + _AWS_PRELUDE.size + header_length, start + length
        if not headers_end + 4 <= end <= len(body):
            return
        payload, named = body[headers_end : end - 4], _AWS_NAME.search(body, start, headers_end)
        start = end
        if named is None:
            continue
        if named[1] != b"event-type":
            problem = {"type": named[2].decode(), "message": mapping(parsed(payload)).get("message")}
            yield event({"type": "error", "error": problem}, "error").encode()
        elif named[2] != b"chunk":
            yield b"event: %s\n" % named[2] + message_event(b'{"%s":%s}' % (named[2], payload or b"{}"))
        else:
            try:
                inner = base64.b64decode(string(mapping(parsed(payload)).get("bytes")))
            except (binascii.Error, ValueError):
                return
            yield b"event: chunk\n" + message_event(inner)


def _aws_frame(text: str) -> bytes:
    name, data = name_of(text), data_of(text)
    held = mapping(parsed(data))
    payload: Any
    if name == "error":
        error = mapping(held.get("error"))
        named = {":message-type": "exception", ":exception-type": string(error.get("type"))}
        payload = {"message": error.get("message")}
    elif list(held) == [name]:
        named, payload = {":message-type": "event", ":event-type": name}, held[name]
    else:
        named = {":message-type": "event", ":event-type": "chunk"}
        payload = {"bytes": base64.b64encode(data.encode(errors="replace")).decode()}
    headers = b"".join(
        struct.pack(f">B{len(key)}sBH", len(key), key.encode(), 7, len(value.encode())) + value.encode()
        for key, value in {**named, ":content-type": "application/json"}.items()
    )
    body = msgspec.json.encode(payload)
    prelude = struct.pack(">II", 16 + len(headers) + len(body), len(headers))
    frame = prelude + struct.pack(">I", zlib.crc32(prelude)) + headers + body
    return frame + struct.pack(">I", zlib.crc32(frame))
