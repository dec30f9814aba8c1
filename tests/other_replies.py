"""A scripted reply in the formats of Gemini, Bedrock, Ollama and Cohere. See `model_replies.encode`."""

import base64
import json
import re
import struct
import zlib

JSON, SSE, AWS = "application/json", "text/event-stream", "application/vnd.amazon.eventstream"


def builder_for(path):
    return next((build for pattern, build in _ROUTES.items() if re.search(pattern, path)), None)


def aws_frame(name, payload, kind="event"):
    named = {":message-type": kind, f":{kind}-type": name, ":content-type": JSON}
    headers = b"".join(
        bytes([len(key)]) + key.encode() + struct.pack(">BH", 7, len(value)) + value.encode()
        for key, value in named.items()
    )
    body = json.dumps(payload).encode()
    prelude = struct.pack(">II", 16 + len(headers) + len(body), len(headers))
    frame = prelude + struct.pack(">I", zlib.crc32(prelude)) + headers + body
    return frame + struct.pack(">I", zlib.crc32(frame))


def aws_chunk(event):
    return aws_frame("chunk", {"bytes": base64.b64encode(json.dumps(event).encode()).decode()})


def _plain(body):
    return JSON, [json.dumps(body).encode()], False


def _ended(say, events, closing):
    return [*events, *([] if say.then else closing)]


def _lines(content_type, events):
    return content_type, [f"{json.dumps(event)}\n".encode() for event in events], True


def _gemini(say, path, request):
    def reply(parts, **more):
        candidate = {"content": {"role": "model", "parts": parts}, **more, "index": 0}
        usage = {"promptTokenCount": say.tokens_in, "totalTokenCount": say.tokens_in}
        if more:
            usage["candidatesTokenCount"] = say.tokens_out - say.reasoning_tokens
            usage["thoughtsTokenCount"] = say.reasoning_tokens
            usage["totalTokenCount"] += say.tokens_out
        return {
            "candidates": [candidate],
            "usageMetadata": usage,
            "modelVersion": say.model,
            "responseId": "g1",
        }

    def parts(cut):
        thoughts = [{"text": piece, "thought": True} for piece in cut(say.reasoning)]
        calls = [{"functionCall": {"name": each.name, "args": each.arguments}} for each in say.calls]
        return [*thoughts, *({"text": piece} for piece in cut(say.text)), *calls]

    reason = "MAX_TOKENS" if say.cut else "STOP"
    if ":stream" not in path:
        return _plain(reply(parts(lambda text: [text] * bool(text)), finishReason=reason))
    events = _ended(
        say, [reply([part]) for part in parts(say.pieces)], [reply([{"text": ""}], finishReason=reason)]
    )
    if "alt=sse" in path:
        return SSE, [f"data: {json.dumps(event)}\r\n\r\n".encode() for event in events], True
    items = [("\n,\r\n" if at else "[") + json.dumps(event, indent=2) for at, event in enumerate(events)]
    return JSON, [each.encode() for each in _ended(say, items, ["\n]"])], True


def _converse(say, path, request):
    content, events = [], [{"messageStart": {"role": "assistant"}}]

    def add(block, deltas, start=None):
        where = {"contentBlockIndex": len(content)}
        events.extend([{"contentBlockStart": {"start": start, **where}}] * bool(start))
        events.extend({"contentBlockDelta": {"delta": delta, **where}} for delta in deltas)
        events.append({"contentBlockStop": where})
        content.append(block)

    if say.reasoning:
        deltas = [{"reasoningContent": {"text": piece}} for piece in say.pieces(say.reasoning)]
        add({"reasoningContent": {"reasoningText": {"text": say.reasoning}}}, deltas)
    if say.text:
        add({"text": say.text}, [{"text": piece} for piece in say.pieces(say.text)])
    for each in say.calls:
        use = {"toolUseId": each.id, "name": each.name}
        deltas = [{"toolUse": {"input": piece}} for piece in say.pieces(each.text)]
        add({"toolUse": {**use, "input": each.arguments}}, deltas, {"toolUse": use})
    stop = {"stopReason": "max_tokens" if say.cut else "tool_use" if say.calls else "end_turn"}
    usage = {"inputTokens": say.tokens_in, "outputTokens": say.tokens_out}
    counted = {"usage": {**usage, "totalTokens": sum(usage.values())}, "metrics": {"latencyMs": 1}}
    if not path.endswith("stream"):
        return _plain({"output": {"message": {"role": "assistant", "content": content}}, **stop, **counted})
    events = _ended(say, events, [{"messageStop": stop}, {"metadata": counted}])
    if "/invoke" in path:
        return AWS, list(map(aws_chunk, events)), True
    frames = [
        aws_frame(name, {**payload, "p": "abcdefgh"[: at % 8]})
        for at, event in enumerate(events)
        for name, payload in event.items()
    ]
    error = aws_frame("throttlingException", {"message": "Overloaded"}, "exception")
    return AWS, frames + [error] * (say.then == "error"), True


def _llama(say, path, request):
    counts = {"prompt_token_count": say.tokens_in, "generation_token_count": say.tokens_out}
    if not path.endswith("stream"):
        return _plain({"generation": say.text, **counts, "stop_reason": "stop"})
    events = [
        {"generation": piece, "prompt_token_count": None, "generation_token_count": at, "stop_reason": None}
        for at, piece in enumerate(say.pieces(say.text), 1)
    ]
    metrics = {"inputTokenCount": say.tokens_in, "outputTokenCount": say.tokens_out}
    last = {"generation": "", "stop_reason": "stop", "amazon-bedrock-invocationMetrics": metrics}
    return AWS, list(map(aws_chunk, _ended(say, events, [last]))), True


def _ollama(say, path, request):
    def event(at, content="", **more):
        said = {"message": {"role": "assistant", "content": content, **more}}
        head = {"model": say.model, "created_at": f"2026-01-01T00:00:00.{at}Z", "done": False}
        return {**head, **({"response": content, **more} if path.endswith("generate") else said)}

    calls = [{"function": {"name": each.name, "arguments": each.arguments}} for each in say.calls]
    end = {"done": True, "done_reason": "length" if say.cut else "stop"}
    end |= {"prompt_eval_count": say.tokens_in, "eval_count": say.tokens_out}
    if request.get("stream") is False:
        more = {
            key: value for key, value in {"thinking": say.reasoning, "tool_calls": calls}.items() if value
        }
        return _plain(event(0, say.text, **more) | end)
    deltas = [{"thinking": piece} for piece in say.pieces(say.reasoning)]
    deltas += [{"content": piece} for piece in say.pieces(say.text)] + [
        {"tool_calls": [one]} for one in calls
    ]
    events = _ended(say, [event(at, **delta) for at, delta in enumerate(deltas)], [event(0) | end])
    return _lines("application/x-ndjson", events + [{"error": "Overloaded"}] * (say.then == "error"))


def _cohere(say, path, request):
    counts = {"input_tokens": say.tokens_in, "output_tokens": say.tokens_out}
    end = {"finish_reason": "MAX_TOKENS" if say.cut else "TOOL_CALL" if say.calls else "COMPLETE"}
    end["usage"] = {"billed_units": counts, "tokens": counts}
    message = {"role": "assistant", "content": [], "tool_plan": "", "tool_calls": []}
    events = [{"type": "message-start", "id": "c1", "delta": {"message": json.loads(json.dumps(message))}}]

    def add(kind, key, whole, opened, deltas):
        where = {"index": len(message[key])}
        events.append({"type": f"{kind}-start", **where, "delta": {"message": {key: {**whole, **opened}}}})
        events.extend(
            {"type": f"{kind}-delta", **where, "delta": {"message": {key: each}}} for each in deltas
        )
        events.append({"type": f"{kind}-end", **where})
        message[key].append(whole)

    for kind, text in {"thinking": say.reasoning, "text": say.text}.items():
        if text:
            deltas = [{kind: piece} for piece in say.pieces(text)]
            add("content", "content", {"type": kind, kind: text}, {kind: ""}, deltas)
    for each in say.calls:
        whole = {"id": each.id, "type": "function", "function": {"name": each.name, "arguments": each.text}}
        deltas = [{"function": {"arguments": piece}} for piece in say.pieces(each.text)]
        add("tool-call", "tool_calls", whole, {"function": {"name": each.name, "arguments": ""}}, deltas)
    if not request.get("stream"):
        return _plain({"id": "c1", "message": message, **end})
    events = _ended(say, events, [{"type": "message-end", "delta": end}])
    texts = [f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events]
    return SSE, [each.encode() for each in _ended(say, texts, ["data: [DONE]\n\n"])], True


def _cohere_v1(say, path, request):
    counts = {"input_tokens": say.tokens_in, "output_tokens": say.tokens_out}
    whole = {
        "text": say.text,
        "generation_id": "c1",
        "finish_reason": "COMPLETE",
        "meta": {"billed_units": counts},
    }
    if not request.get("stream"):
        return _plain(whole)
    events = [{"event_type": "text-generation", "text": piece} for piece in say.pieces(say.text)]
    last = {"event_type": "stream-end", "finish_reason": "COMPLETE", "response": whole}
    return _lines("application/stream+json", _ended(say, events, [last]))


def _vectors(say, path, request):
    row = [0.5] * say.dimensions
    if "/api/" in path:
        return _plain({"model": say.model, "embeddings": [row], "prompt_eval_count": say.tokens_in})
    if "titan" in path:
        return _plain({"embedding": row, "inputTextTokenCount": say.tokens_in})
    if "/v2/" in path:
        meta = {"billed_units": {"input_tokens": say.tokens_in}}
        return _plain({"id": "e1", "embeddings": {"float": [row]}, "meta": meta})
    return _plain({"embeddings": [{"values": row}], "usageMetadata": {"promptTokenCount": say.tokens_in}})


_ROUTES = {
    "enerateContent": _gemini,
    "/embed$|:batchEmbedContents|titan-embed": _vectors,
    r"/converse|amazon\.nova": _converse,
    r"meta\.llama": _llama,
    "/api/(chat|generate)$": _ollama,
    "/v2/chat$": _cohere,
    "/v1/chat$": _cohere_v1,
}
