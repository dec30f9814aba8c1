"""Turns an assembled reply back into the events of a stream, in each format."""

from __future__ import annotations

import base64
import struct
import zlib
from collections.abc import Callable, Iterator

import msgspec

from agentlog.replay.script import ModelEntry
from agentlog.wire.loose import Object, mapping, objects, string
from agentlog.wire.responses import DELTAS, TERMINAL
from agentlog.wire.stream_frames import AWS_CONTENT_TYPE

Cut = Callable[[str], Iterator[str]]
Build = Callable[[Object, Cut, bool], Iterator[Object]]
"""Given the reply without its error, a way to cut its text, and whether the stream came to its end."""

_ZERO_USAGE = {"output_tokens": 0}


def chunks_of(entry: ModelEntry) -> list[bytes]:
    """One for each event."""
    body, is_whole = dict(mapping(entry.reply)), entry.status == "ok"
    has_failed_response = entry.format == "openai.responses" and body.get("status") == "failed"
    error = None if has_failed_response or not body.get("error") else body.pop("error")
    build = _BUILDERS.get(entry.format, _chat)
    events = list(build(body, _cutter(entry.deltas), is_whole or has_failed_response)) if body else []
    if error:
        events.append(_error_event(entry, error))
    if entry.headers.get("content-type", "").startswith(AWS_CONTENT_TYPE):
        return list(map(_aws_frame, events))
    is_named = build is not _chat
    return [_sse(event, is_named) for event in events] + [b"data: [DONE]\n\n"] * (is_whole and not is_named)


def _cutter(lengths: list[int]) -> Cut:
    remaining = iter(lengths)

    def cut(text: str) -> Iterator[str]:
        start = 0
        while start < len(text):
            length = max(1, next(remaining, len(text)))
            yield text[start : start + length]
            start += length

    return cut


def _chat(body: Object, cut: Cut, is_whole: bool) -> Iterator[Object]:
    head = {key: value for key, value in body.items() if key not in ("choices", "usage", "type")}
    if head.get("object") == "chat.completion":
        head["object"] = "chat.completion.chunk"
    for choice in objects(body.get("choices")):
        rest = {key: value for key, value in choice.items() if key not in ("message", "text")}
        if "message" in choice:
            pieces: list[Object] = [
                {"delta": delta} for delta in _chat_deltas(mapping(choice["message"]), cut)
            ]
            last: Object = {"delta": {}, **rest}
        else:
            pieces, last = [{"text": text} for text in cut(string(choice.get("text")))], {"text": "", **rest}
        for piece in pieces:
            yield {**head, "choices": [{"index": choice.get("index", 0), **piece, "finish_reason": None}]}
        if choice.get("finish_reason"):
            yield {**head, "choices": [{"index": 0, **last}]}
    if body.get("usage"):
        yield {**head, "choices": [], "usage": body["usage"]}


def _chat_deltas(message: Object, cut: Cut) -> Iterator[Object]:
    yield {"role": message.get("role"), **({"content": ""} if message.get("content") == "" else {})}
    for key, value in message.items():
        if key not in ("role", "content", "tool_calls") and value is not None:
            yield {key: value}
    content = message.get("content")
    for piece in cut(content) if type(content) is str else filter(None, [content]):
        yield {"content": piece}
    for index, call in enumerate(objects(message.get("tool_calls"))):
        function = mapping(call.get("function"))
        if arguments := function.get("arguments"):
            yield {"tool_calls": [{**call, "index": index, "function": {**function, "arguments": ""}}]}
            yield {"tool_calls": [{"index": index, "function": {"arguments": arguments}}]}
        else:
            yield {"tool_calls": [{**call, "index": index}]}


def _messages(body: Object, cut: Cut, is_whole: bool) -> Iterator[Object]:
    stop = {key: value for key, value in body.items() if key.startswith("stop_")}
    usage, blocks = _ZERO_USAGE | mapping(body.get("usage")), objects(body.get("content"))
    read = {key: count for key, count in usage.items() if not key.startswith("output_")}
    opening = {**body, **dict.fromkeys(stop), "content": [], "usage": read | _ZERO_USAGE}
    yield {"type": "message_start", "message": opening}
    for index, block in enumerate(blocks):
        opened, deltas = _message_block(block, cut)
        yield {"type": "content_block_start", "index": index, "content_block": block | opened}
        yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
        if is_whole or stop.get("stop_reason") or block is not blocks[-1]:
            yield {"type": "content_block_stop", "index": index}
    if is_whole or stop.get("stop_reason"):
        yield {"type": "message_delta", "delta": stop, "usage": usage}
    if is_whole:
        yield {"type": "message_stop"}


def _message_block(block: Object, cut: Cut) -> tuple[Object, list[Object]]:
    """What its opening event has emptied, and the deltas that fill that in."""
    if block.get("type") == "text":
        cited = [{"type": "citations_delta", "citation": each} for each in objects(block.get("citations"))]
        texts = [{"type": "text_delta", "text": text} for text in cut(string(block.get("text")))]
        return {"text": "", **({"citations": []} if cited else {})}, [*cited, *texts]
    if block.get("type") == "thinking":
        keys = [key for key in ("thinking", "signature") if block.get(key)]
        return dict.fromkeys(keys, ""), [{"type": f"{key}_delta", key: block[key]} for key in keys]
    if given := block.get("input"):
        text = given if type(given) is str else msgspec.json.encode(given).decode()
        return {"input": {}}, [{"type": "input_json_delta", "partial_json": text}]
    return {}, []


def _responses(body: Object, cut: Cut, is_whole: bool) -> Iterator[Object]:
    opening: Object = {**body, "status": "in_progress", "output": [], "usage": None}
    events: list[Object] = [
        {"type": f"response.{kind}", "response": opening} for kind in ("created", "in_progress")
    ]
    items = objects(body.get("output"))
    for index, item in enumerate(items):
        inner = list(_response_item(item, cut))
        while not is_whole and item is items[-1] and inner[-1]["type"].endswith(".done"):
            inner.pop()
        events += [{**event, "output_index": index} for event in inner]
    if is_whole:
        kind = f"response.{body.get('status')}"
        events.append({"type": kind if kind in TERMINAL else TERMINAL[0], "response": body})
    return ({**event, "sequence_number": number} for number, event in enumerate(events))


def _response_item(item: Object, cut: Cut) -> Iterator[Object]:
    own = {"function_call": "arguments", "custom_tool_call": "input"}.get(string(item.get("type")))
    lists = [key for key in ("summary", "content") if type(item.get(key)) is list]
    emptied: Object = {**{key: [] for key in lists}, **({own: ""} if own else {})}
    yield {"type": "response.output_item.added", "item": {**item, **emptied}}
    where: Object = {"item_id": item.get("id")}
    for key in lists:
        family = "response.content_part" if key == "content" else "response.reasoning_summary_part"
        for index, part in enumerate(objects(item[key])):
            at = {**where, f"{key}_index": index}
            found = [(kind, way[2]) for kind, way in DELTAS.items() if way[:2] == (key, part.get("type"))]
            yield {"type": f"{family}.added", **at, "part": part | {field: "" for _, field in found}}
            for kind, field in found:
                is_output = part.get("type") == "output_text"
                text = string(part.get(field))
                pieces = list(cut(text)) if is_output else [text]
                yield from _filling(kind, field, pieces, {**at, "logprobs": []} if is_output else at)
            yield {"type": f"{family}.done", **at, "part": part}
    if own:
        kind = f"response.{item['type']}_{own}.delta"
        yield from _filling(kind, own, [string(item.get(own))], {**where, "name": item.get("name")})
    yield {"type": "response.output_item.done", "item": item}


def _filling(kind: str, field: str, pieces: list[str], where: Object) -> Iterator[Object]:
    yield from ({"type": kind, **where, "delta": piece} for piece in pieces)
    yield {"type": kind.replace(".delta", ".done"), **where, field: "".join(pieces)}


def _error_event(entry: ModelEntry, error: object) -> Object:
    # Responses has a flat error event of its own, which the SDK hands to the program without raising.
    if entry.format == "openai.responses" and not entry.has_raised:
        return {"type": "error", "code": mapping(error).get("type"), "message": mapping(error).get("message")}
    return {"type": "error", "error": error}


def _sse(event: Object, is_named: bool) -> bytes:
    name = f"event: {event['type']}\n".encode() if is_named else b""
    return name + b"data: " + msgspec.json.encode(event) + b"\n\n"


def _aws_frame(event: Object) -> bytes:
    if error := mapping(event.get("error")):
        named = {":message-type": "exception", ":exception-type": string(error.get("type"))}
        payload = {"message": error.get("message")}
    else:
        named = {":message-type": "event", ":event-type": "chunk"}
        payload = {"bytes": base64.b64encode(msgspec.json.encode(event)).decode()}
    headers = b"".join(
        struct.pack(f">B{len(name)}sBH", len(name), name.encode(), 7, len(value.encode())) + value.encode()
        for name, value in {**named, ":content-type": "application/json"}.items()
    )
    body = msgspec.json.encode(payload)
    prelude = struct.pack(">II", 16 + len(headers) + len(body), len(headers))
    frame = prelude + struct.pack(">I", zlib.crc32(prelude)) + headers + body
    return frame + struct.pack(">I", zlib.crc32(frame))


_BUILDERS: dict[str, Build] = {"anthropic.messages": _messages, "openai.responses": _responses}
