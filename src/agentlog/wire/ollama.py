"""Ollama's own API: chat, generate and embed."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from agentlog.wire import deltas, stream_frames
from agentlog.wire.api import USUAL_SETTINGS, Cut, Format, Framed, Provider, Route, Service
from agentlog.wire.content_blocks import media, read_content, tool_call, tool_result, vectors
from agentlog.wire.conversation import Message, Part, Reasoning, Reply, Tokens
from agentlog.wire.loose import Object, count, filled, mapping, objects, string

PROVIDER = "ollama"
SERVICE = Service(
    ("OLLAMA_HOST", "OLLAMA_API_BASE"),
    None,
    "/api/(chat|generate)",
    {"OLLAMA_API_KEY": ("authorization", "Bearer ")},
    own_addresses=r"http://(127\.0\.0\.1|localhost):11434|https://ollama\.com",
    default_port=11434,
    is_keyless=True,
)


def read_message(item: Object) -> Message:
    role = string(item.get("role")) or "assistant"
    if role == "tool":
        name = item.get("tool_name") or item.get("name")
        return Message(role, [tool_result(item.get("tool_call_id"), item.get("content"), name)])
    parts: list[Part] = [Reasoning(thought)] if (thought := string(item.get("thinking"))) else []
    parts += read_content(item.get("content"))
    if type(images := item.get("images")) is list:
        parts += [media("image", image, is_inline=True) for image in images]
    for call in objects(item.get("tool_calls")):
        called = mapping(call.get("function"))
        parts.append(tool_call(call.get("id"), called.get("name"), called.get("arguments", {})))
    return Message(role, parts)


def read_reply(body: Object) -> Reply:
    reply = Reply()
    if "message" in body or "response" in body:
        generated = {"content": body.get("response"), "thinking": body.get("thinking")}
        message = read_message(mapping(body.get("message", generated)))
        message.finish_reason = string(body.get("done_reason")) or ("stop" if body.get("done") else None)
        reply.choices.append(message)
    given, made = count(body.get("prompt_eval_count")), count(body.get("eval_count"))
    if given is not None or made is not None:
        # A count of zero is left out, as for a prompt that was all in the cache.
        reply.tokens = Tokens(input=given or 0, output=made or 0)
    return reply


def read_embeddings(body: Object) -> Reply:
    reply = read_reply(body)
    reply.vectors = vectors([body["embedding"]] if "embedding" in body else body.get("embeddings"))
    return reply


def assemble(events: list[Object]) -> tuple[Object, bool]:
    body: Object = {}
    said: Object = {}
    calls: list[Object] = []
    for event in events:
        calls += objects(mapping(event.get("message")).pop("tool_calls", None))  # Each comes whole.
        deltas.merge(said, {key: event.get(key) for key in ("message", "response", "thinking")})
        body.update(event)
    body.update(deltas.joined(said))
    if calls:
        body["message"] = mapping(body.get("message")) | {"tool_calls": calls}
    return body, body.get("done") is True


def write_reply(reply: Reply) -> Object:
    calls = [
        {"function": {"name": each.name, "arguments": mapping(each.arguments)}} for each in reply.tool_calls
    ]
    message = {"role": "assistant", "content": reply.text, **filled({"tool_calls": calls})}
    return {"message": message, **_ending(reply)}


def write_generated(reply: Reply) -> Object:
    return {"response": reply.text, **_ending(reply)}


def _ending(reply: Reply) -> Object:
    return {
        "model": reply.model,
        "created_at": "1970-01-01T00:00:00Z",
        "done": True,
        "done_reason": "length" if reply.is_cut else "stop",
        **dict(zip(("prompt_eval_count", "eval_count"), reply.counts, strict=True)),
    }


def as_stream(url: str, request: Object, events: list[str]) -> Framed | None:
    return None if request.get("stream") is False else ("ndjson", events)


def write_stream(body: Object, cut: Cut, is_whole: bool, has_raised: bool) -> Iterator[str]:
    """Programs take the last event for the counts alone."""
    if not body.get("done"):
        yield stream_frames.event(body)
        return
    said = {key: body.pop(key) for key in ("message", "response", "thinking") if key in body}
    head = {key: body.get(key) for key in ("model", "created_at")}
    nothing = {"message": {"role": "assistant", "content": ""}} if "message" in said else {"response": ""}
    yield stream_frames.event(head | said | {"done": False})
    yield stream_frames.event(body | nothing)


CHAT = Format(
    name="ollama.chat",
    provider=PROVIDER,
    providers=(Provider(PROVIDER, is_free=True),),
    routes=(Route("/api/chat", ("model", "messages")),),
    history="messages",
    read_item=read_message,
    settings={
        f"options.{key}": name for key, name in (USUAL_SETTINGS | {"num_predict": "max_tokens"}).items()
    }
    | {"format": "output_type"},
    read_body=read_reply,
    reply_key="done_reason",
    write_reply=write_reply,
    assemble=assemble,
    piece_keys=("content", "response", "thinking"),
    counter_keys=("created_at",),
    write_stream=write_stream,
    as_stream=as_stream,
    services=(SERVICE,),
)
GENERATE = replace(
    CHAT,
    name="ollama.generate",
    operation="text_completion",
    routes=(Route("/api/generate", ("model", "prompt")),),
    history="prompt",
    instructions=("system",),
    write_reply=write_generated,
    takes_text=True,
    takes_messages=False,
)
EMBEDDINGS = Format(
    name="ollama.embeddings",
    operation="embeddings",
    provider=PROVIDER,
    routes=(Route("/api/embed", ("model", "input")),),
    history="input",
    read_item=read_message,
    read_body=read_embeddings,
)
OLD_EMBEDDINGS = replace(
    EMBEDDINGS,
    name="ollama.prompt_embeddings",
    routes=(Route("/api/embeddings", ("model", "prompt")),),
    history="prompt",
)
