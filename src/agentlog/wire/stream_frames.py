"""Cuts a streamed body into its events: server-sent events, or the binary frames of AWS."""

from __future__ import annotations

import base64
import binascii
import codecs
import re
import struct
from collections.abc import Iterator

import msgspec

from agentlog.wire import deltas
from agentlog.wire.loose import NOT_JSON, Object, mapping, parsed, string

AWS_CONTENT_TYPE = "application/vnd.amazon.eventstream"
DONE = b"[DONE]"

_AWS_PRELUDE = struct.Struct(">II4x")
_AWS_ERROR_NAME = re.compile(rb":(?:exception-type|error-code)\x07..(\w+)", re.DOTALL)
_SSE_START = re.compile(rb"\s*(?:data|event|id|retry)?:")
_ONE_LINE_OF_DATA = re.compile(rb"\ndata: *+(.*\S) *\n(?=\n)")
_decode_events = msgspec.json.Decoder(list[Object]).decode


class Events(msgspec.Struct):
    events: list[Object]
    is_done: bool = False
    """The stream said that nothing follows."""
    unread: list[str] = []
    """Whole events that held no JSON object."""


def events_of(body: bytes, content_type: str, format_name: str = "") -> Events | None:
    """None for a body that is no stream. Servers mislabel text streams, so the body itself decides.

    Given the format, runs of text come folded: call `deltas.take_lengths` before they are assembled.
    """
    if content_type.startswith(AWS_CONTENT_TYPE):
        return _decoded(list(_aws_payloads(body)), format_name, last_is_whole=True)
    body = body.removeprefix(codecs.BOM_UTF8)
    if not _SSE_START.match(body):
        return None
    if b"\r" in body:
        body = body.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    body = b"\n" + body
    payloads = _ONE_LINE_OF_DATA.findall(body)
    if len(payloads) == body.count(b"\ndata:"):  # As nearly every server sends them.
        return _decoded(payloads, format_name, last_is_whole=True)
    blocks = body.split(b"\n\n")
    return _decoded(list(filter(None, map(_data, blocks))), format_name, last_is_whole=not _data(blocks[-1]))


def _data(block: bytes) -> bytes:
    return b"\n".join(line[5:] for line in block.split(b"\n") if line.startswith(b"data:")).strip()


def _decoded(payloads: list[bytes], format_name: str, *, last_is_whole: bool) -> Events:
    is_done = DONE in payloads
    if is_done:
        payloads, last_is_whole = payloads[: payloads.index(DONE)], True
    payloads = deltas.folded(format_name, payloads)
    try:
        return Events(_decode_events(b"[" + b",".join(payloads) + b"]"), is_done)
    except NOT_JSON:
        each = [parsed(payload) for payload in payloads]
    # A torn event may hold half of a secret, which redaction could not recognise.
    whole = each if last_is_whole else each[:-1]
    unread = [str(event) for event in whole if type(event) is not dict]
    return Events([event for event in each if type(event) is dict], is_done, unread)


def _aws_payloads(body: bytes) -> Iterator[bytes]:
    start = 0
    while start + _AWS_PRELUDE.size <= len(body):
        length, header_length = _AWS_PRELUDE.unpack_from(body, start)
        headers_end, end = start + _AWS_PRELUDE.size + header_length, start + length
        if not headers_end + 4 <= end <= len(body):
            return
        payload = mapping(parsed(body[headers_end : end - 4]))
        if error := _AWS_ERROR_NAME.search(body, start, headers_end):
            problem = {"type": error[1].decode(), "message": payload.get("message")}
            yield msgspec.json.encode({"type": "error", "error": problem})
        elif encoded := string(payload.get("bytes")):
            try:
                yield base64.b64decode(encoded)
            except (binascii.Error, ValueError):
                return
        start = end
