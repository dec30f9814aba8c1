"""OpenAI's Chat Completions, and the text Completions and embeddings that share its envelope."""

from __future__ import annotations

from typing import Any

from agentlog.wire.content_blocks import media, read_content, tool_call, tool_result
from agentlog.wire.conversation import Message, Part, Reasoning, Refusal, Reply, Text, Tokens
from agentlog.wire.loose import Object, count, mapping, objects, string

FLOAT_BYTES = 4

# Servers repeat these in every delta; any other text arrives in pieces.
_SENT_WHOLE = frozenset(("role", "id", "type", "format", "finish_reason", "native_finish_reason"))


def read_message(item: Object) -> Message:
    role = string(item.get("role")) or "assistant"
    if role in ("tool", "function"):
        return Message("tool", [tool_result(item.get("tool_call_id"), item.get("content"), item.get("name"))])
    parts: list[Part] = []
    if thought := string(item.get("reasoning_content") or item.get("reasoning")):
        parts.append(Reasoning(thought))
    parts += read_content(item.get("content"))
    if refusal := string(item.get("refusal")):
        parts.append(Refusal(refusal))
    if audio := mapping(item.get("audio")):
        parts += read_content(audio.get("transcript"))
        parts.append(media("audio", audio.get("data") or audio.get("id"), is_inline="data" in audio))
    for call in objects(item.get("tool_calls")):
        called = mapping(call.get("function") or call.get("custom"))
        parts.append(
            tool_call(call.get("id"), called.get("name"), called.get("arguments", called.get("input")))
        )
    if called := mapping(item.get("function_call")):
        parts.append(tool_call("", called.get("name"), called.get("arguments")))
    return Message(role, parts)


def read_reply(body: Object) -> Reply:
    reply = Reply(tokens=_tokens(body), fingerprint=string(body.get("system_fingerprint")) or None)
    for choice in objects(body.get("choices")):
        message = read_message(mapping(choice.get("message")))
        if text := string(choice.get("text")):
            message.parts.append(Text(text))
        message.finish_reason = string(choice.get("finish_reason")) or None
        reply.choices.append(message)
    return reply


def read_embeddings(body: Object) -> Reply:
    reply = Reply(tokens=_tokens(body))
    if reply.tokens and reply.tokens.output is None:
        reply.tokens.output = 0
    if rows := objects(body.get("data")):
        first = rows[0].get("embedding")
        as_base64 = len(string(first).rstrip("=")) * 3 // 4 // FLOAT_BYTES
        reply.vectors = len(rows), len(first) if type(first) is list else as_base64
    return reply


def assemble(events: list[Object]) -> tuple[Object, bool]:
    body: Object = {}
    choices: dict[int | None, Object] = {}
    for event in events:
        event.pop("obfuscation", None)
        for piece in objects(event.get("choices")):
            _merge(choices.setdefault(count(piece.get("index")) or 0, {}), piece)
        body.update({key: value for key, value in event.items() if value or key not in body})
    body["choices"] = [_joined(choice) for _, choice in sorted(choices.items())]
    for choice in body["choices"]:
        if "delta" in choice:
            choice["message"] = {"role": "assistant", "content": None, **mapping(choice.pop("delta"))}
    if "object" in body:
        body["object"] = string(body["object"]).removesuffix(".chunk")
    return body, bool(choices) and all(choice.get("finish_reason") for choice in body["choices"])


class _Pieces(list[str]):
    pass


def _merge(whole: Object, piece: Object) -> None:
    for key, value in piece.items():
        if value is None:
            continue
        kind, known = type(value), whole.get(key)
        if kind is str:
            if type(known) is _Pieces:
                # A name comes in pieces from some servers, and whole each time from others.
                if key != "name" or known != [value]:
                    known.append(value)
            elif key not in _SENT_WHOLE:
                whole[key] = _Pieces((value,))
            elif not known:
                whole[key] = value
        elif kind is dict:
            if type(known) is not dict:
                known = whole[key] = {}
            _merge(known, value)
        elif kind is list:
            if type(known) is not list:
                known = whole[key] = []
            for item in value:
                if type(item) is dict and (key == "tool_calls" or "index" in item):
                    _merge(_continued(known, item), item)
                else:
                    known.append(item)
        else:
            whole[key] = value


def _continued(known: list[Any], piece: Object) -> Object:
    """The item that `piece` adds to. Some servers give no index, or the same one to every tool call."""
    for item in reversed(objects(known)):
        is_another = piece.get("id") and item.get("id") and piece["id"] != item["id"]
        if item.get("index") == piece.get("index") and not is_another:
            return item
    new: Object = {}
    known.append(new)
    return new


def _joined(value: Any) -> Any:
    if type(value) is _Pieces:
        return "".join(value)
    if type(value) is dict:
        return {key: _joined(item) for key, item in value.items()}
    return [_joined(item) for item in value] if type(value) is list else value


def _tokens(body: Object) -> Tokens | None:
    if not (usage := mapping(body.get("usage"))):
        return None
    prompt = mapping(usage.get("prompt_tokens_details"))
    return Tokens(
        input=count(usage.get("prompt_tokens")),
        output=count(usage.get("completion_tokens")),
        cache_read=count(prompt.get("cached_tokens", usage.get("prompt_cache_hit_tokens"))),
        cache_write=count(prompt.get("cache_write_tokens")),
        reasoning=count(mapping(usage.get("completion_tokens_details")).get("reasoning_tokens")),
    )
