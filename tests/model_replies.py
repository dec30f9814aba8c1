"""Puts a scripted reply into each provider's format, plain or streamed."""

import base64
import json
import re
import struct
import zlib
from dataclasses import dataclass, field, replace
from urllib.parse import unquote

from tests import other_replies

CREATED = 1_700_000_000


@dataclass
class Call:
    name: str
    arguments: dict | str
    """A text is sent as it is, JSON or not."""
    id: str | None = None
    """By default call_<request>_<place>, both counted from 1."""

    @property
    def text(self):
        return self.arguments if isinstance(self.arguments, str) else json.dumps(self.arguments)


@dataclass
class Say:
    text: str = ""
    calls: list[Call] = field(default_factory=list)
    reasoning: str = ""
    refusal: str = ""
    cut: bool = False
    """The token limit ended it."""
    model: str | None = None
    """By default, the one that was asked for."""
    tokens_in: int = 12
    """With both cache counts, whatever the format's own way of counting."""
    tokens_out: int = 5
    cache_read: int = 0
    cache_write: int = 0
    reasoning_tokens: int = 0
    dimensions: int = 4
    piece: int = 4
    """Characters in each delta of a stream."""
    then: str | None = None
    """Breaks a stream off after its last delta: "error" (an event), "hang up", "stall" or "end"."""
    delay: float = 0
    pace: float = 0
    """Seconds between events."""
    gzip: bool = False

    def pieces(self, text):
        return [text[start : start + self.piece] for start in range(0, len(text), self.piece)]


def encode(say, path, request, number):
    """The content type, the body's chunks, and whether it is a stream."""
    target, path = path, path.partition("?")[0]
    in_path = re.search(r"/(?:model|models|deployments)/([^/]+?)(?:/|:\w+$)", path)
    calls = [
        replace(each, id=f"call_{number}_{place}") if each.id is None else each
        for place, each in enumerate(say.calls, 1)
    ]
    model = say.model or request.get("model") or (unquote(in_path[1]) if in_path else "model")
    say = replace(say, model=model, calls=calls)
    if build := other_replies.builder_for(path):
        return build(say, target, request)
    build = next((build for ending, build in _ROUTES.items() if path.endswith(ending)), _messages)
    plain, events, closing = build(say, request, number)
    is_aws = path.endswith("/invoke-with-response-stream")
    if not (request.get("stream") or is_aws):
        return "application/json", [json.dumps(plain).encode()], False
    error = {"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}
    events = [*events, *({None: closing, "error": [error]}.get(say.then, []))]
    if is_aws:
        return "application/vnd.amazon.eventstream", [_aws_frame(event) for event in events], True
    return (
        "text/event-stream",
        [_sse(event, named=build in (_messages, _responses)) for event in events],
        True,
    )


def _chat(say, request, number):
    head = {"id": f"chatcmpl-{number}", "created": CREATED, "model": say.model, "system_fingerprint": "fp_1"}
    finish = "length" if say.cut else "tool_calls" if say.calls else "stop"
    usage = {
        "prompt_tokens": say.tokens_in,
        "completion_tokens": say.tokens_out,
        "total_tokens": say.tokens_in + say.tokens_out,
        "prompt_tokens_details": {"cached_tokens": say.cache_read, "cache_write_tokens": say.cache_write},
        "completion_tokens_details": {"reasoning_tokens": say.reasoning_tokens},
    }
    texts = {"reasoning_content": say.reasoning, "content": say.text, "refusal": say.refusal}
    message = {"role": "assistant", "content": None, **{key: text for key, text in texts.items() if text}}
    deltas = [{"role": "assistant"}]
    deltas += [{key: piece} for key, text in texts.items() for piece in say.pieces(text)]
    for index, each in enumerate(say.calls):
        whole = {"id": each.id, "type": "function", "function": {"name": each.name, "arguments": each.text}}
        message.setdefault("tool_calls", []).append(whole)
        deltas.append(
            {"tool_calls": [{**whole, "index": index, "function": {"name": each.name, "arguments": ""}}]}
        )
        deltas += [
            {"tool_calls": [{"index": index, "function": {"arguments": piece}}]}
            for piece in say.pieces(each.text)
        ]

    def chunk(delta, reason=None):
        choice = {"index": 0, "delta": delta, "finish_reason": reason}
        return {**head, "object": "chat.completion.chunk", "choices": [choice]}

    counted = [{**chunk({}), "choices": [], "usage": usage}]
    closing = [
        chunk({}, finish),
        *(counted if (request.get("stream_options") or {}).get("include_usage") else []),
        "[DONE]",
    ]
    choice = {"index": 0, "message": message, "finish_reason": finish}
    return (
        {**head, "object": "chat.completion", "choices": [choice], "usage": usage},
        map(chunk, deltas),
        closing,
    )


def _completions(say, request, number):
    def body(text, reason=None):
        head = {"id": f"cmpl-{number}", "object": "text_completion", "created": CREATED, "model": say.model}
        return {**head, "choices": [{"index": 0, "text": text, "finish_reason": reason}]}

    usage = _chat(say, request, number)[0]["usage"]
    return (
        {**body(say.text, "stop"), "usage": usage},
        map(body, say.pieces(say.text)),
        [body("", "stop"), "[DONE]"],
    )


def _responses(say, request, number):
    output, events = [], []

    def add(item, opened, *between):
        item, where = {"id": f"item_{number}_{len(output)}", **item}, {"output_index": len(output)}
        events.append({"type": "response.output_item.added", **where, "item": {**item, **opened}})
        events.extend({**event, **where, "item_id": item["id"]} for event in between)
        events.append({"type": "response.output_item.done", **where, "item": item})
        output.append(item)

    def deltas(kind, text, **more):
        return [{"type": f"response.{kind}.delta", "delta": piece, **more} for piece in say.pieces(text)]

    if say.reasoning:
        item = {"type": "reasoning", "summary": [{"type": "summary_text", "text": say.reasoning}]}
        add(item, {"summary": []}, *deltas("reasoning_summary_text", say.reasoning, summary_index=0))
    if text := say.refusal or say.text:
        kind, key = ("refusal", "refusal") if say.refusal else ("output_text", "text")
        part = {"type": kind, key: text, **({} if say.refusal else {"annotations": []})}
        where = {"content_index": 0, "logprobs": []}
        add(
            {"type": "message", "role": "assistant", "status": "completed", "content": [part]},
            {"content": [], "status": "in_progress"},
            {"type": "response.content_part.added", "content_index": 0, "part": {**part, key: ""}},
            *deltas(kind, text, **where),
            *([] if say.then else [{"type": f"response.{kind}.done", key: text, **where}]),
        )
    for each in say.calls:
        item = {"type": "function_call", "call_id": each.id, "name": each.name, "arguments": each.text}
        add(item, {"arguments": ""}, *deltas("function_call_arguments", each.text))
    head = {"id": f"resp_{number}", "object": "response", "created_at": CREATED, "model": say.model}
    head |= {"parallel_tool_calls": True, "tool_choice": "auto", "tools": []}
    plain = {**head, "status": "incomplete" if say.cut else "completed", "output": output}
    plain["incomplete_details"] = {"reason": "max_output_tokens"} if say.cut else None
    plain["usage"] = {
        "input_tokens": say.tokens_in,
        "output_tokens": say.tokens_out,
        "total_tokens": say.tokens_in + say.tokens_out,
        "input_tokens_details": {"cached_tokens": say.cache_read, "cache_write_tokens": say.cache_write},
        "output_tokens_details": {"reasoning_tokens": say.reasoning_tokens},
    }
    events.insert(
        0, {"type": "response.created", "response": {**head, "status": "in_progress", "output": []}}
    )
    events.append({"type": f"response.{plain['status']}", "response": plain})
    events = [{**event, "sequence_number": place} for place, event in enumerate(events)]
    return plain, events[:-2], events[-2:]


def _embeddings(say, request, number):
    given = request["input"]
    rows, size = [], request.get("dimensions") or say.dimensions
    for index, text in enumerate(
        given if isinstance(given, list) and not isinstance(given[0], int) else [given]
    ):
        vector = [zlib.crc32(f"{place}{text}".encode()) % 256 / 256 for place in range(size)]
        if request.get("encoding_format") == "base64":
            vector = base64.b64encode(struct.pack(f"<{len(vector)}f", *vector)).decode()
        rows.append({"object": "embedding", "index": index, "embedding": vector})
    usage = {"prompt_tokens": say.tokens_in, "total_tokens": say.tokens_in}
    return {"object": "list", "model": say.model, "data": rows, "usage": usage}, [], []


def _messages(say, request, number):
    content, events = [], []

    def add(block, opened, kind, key, text):
        where = {"index": len(content)}
        events.append({"type": "content_block_start", **where, "content_block": {**block, **opened}})
        events.extend(
            {"type": "content_block_delta", **where, "delta": {"type": kind, key: piece}}
            for piece in say.pieces(text)
        )
        events.append({"type": "content_block_stop", **where})
        content.append(block)

    if say.reasoning:
        block = {"type": "thinking", "thinking": say.reasoning, "signature": "c2ln"}
        add(block, {"thinking": ""}, "thinking_delta", "thinking", say.reasoning)
    if say.text:
        add({"type": "text", "text": say.text}, {"text": ""}, "text_delta", "text", say.text)
    for each in say.calls:
        block = {"type": "tool_use", "id": each.id, "name": each.name, "input": each.arguments}
        add(block, {"input": {}}, "input_json_delta", "partial_json", each.text)
    reason = (
        "refusal" if say.refusal else "max_tokens" if say.cut else "tool_use" if say.calls else "end_turn"
    )
    stop = {"stop_reason": reason, "stop_sequence": None}
    if say.refusal:
        stop["stop_details"] = {"type": "refusal", "explanation": say.refusal}
    read = {
        "input_tokens": say.tokens_in - say.cache_read - say.cache_write,
        "cache_read_input_tokens": say.cache_read,
        "cache_creation_input_tokens": say.cache_write,
    }
    usage = {
        **read,
        "output_tokens": say.tokens_out,
        "output_tokens_details": {"thinking_tokens": say.reasoning_tokens},
    }
    head = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": say.model}
    opening = {**head, "content": [], "stop_reason": None, "usage": {**read, "output_tokens": 1}}
    events.insert(0, {"type": "message_start", "message": opening})
    closing = [{"type": "message_delta", "delta": stop, "usage": usage}, {"type": "message_stop"}]
    return {**head, "content": content, **stop, "usage": usage}, events, closing


_ROUTES = {
    "/chat/completions": _chat,
    "/completions": _completions,
    "/responses": _responses,
    "/embeddings": _embeddings,
}


def _sse(event, *, named):
    if isinstance(event, str):
        return f"data: {event}\n\n".encode()
    name = f"event: {event['type']}\n" if named else ""
    return f"{name}data: {json.dumps(event)}\n\n".encode()


def _aws_frame(event):
    if event["type"] == "error":
        return other_replies.aws_frame(
            "throttlingException", {"message": event["error"]["message"]}, "exception"
        )
    return other_replies.aws_chunk(event)
