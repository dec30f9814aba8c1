"""Cohere's chat, in both versions of its API, and its embeddings."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from agentlog.wire import chat, deltas, stream_frames
from agentlog.wire.api import USUAL_SETTINGS, Cut, Format, Framed, Provider, Route, Service
from agentlog.wire.content_blocks import read_content, tool_call, tool_result, vectors
from agentlog.wire.conversation import Message, Part, Prompt, Reasoning, Reply, Tokens
from agentlog.wire.loose import Object, count, dig, filled, mapping, objects, string, whole_number

PROVIDER = "cohere"
SERVICE = Service(
    ("CO_API_URL", "COHERE_API_BASE"),
    "https://api.cohere.com",
    "/v[12]/chat",
    dict.fromkeys(("CO_API_KEY", "COHERE_API_KEY"), ("authorization", "Bearer ")),
    own_addresses=r"https://api\.cohere\.ai",
)


def read_message(item: Object) -> Message:
    message = chat.read_message(item)
    if plan := string(item.get("tool_plan")):
        message.parts.insert(0, Reasoning(plan))
    return message


def read_reply(body: Object) -> Reply:
    reply = Reply(tokens=_tokens(body))
    if type(body.get("message")) is dict:
        reply.choices.append(read_message(body["message"]))
        reply.choices[0].finish_reason = _finish_reason(body)
    return reply


def assemble(events: list[Object]) -> tuple[Object, bool]:
    body: Object = {}
    message: Object = {"role": "assistant"}
    lists: dict[str, dict[int, Object]] = {}
    for event in events:
        delta = mapping(event.get("delta"))
        for key, piece in mapping(delta.pop("message", None)).items():
            if type(piece) is dict:  # One item of a list in the reply.
                deltas.merge(lists.setdefault(key, {}).setdefault(count(event.get("index")) or 0, {}), piece)
            elif piece:
                deltas.merge(message, {key: piece})
        body.update(delta, **{key: event[key] for key in ("id", "error") if event.get(key)})
    message.update({key: [item for _, item in sorted(items.items())] for key, items in lists.items()})
    return body | {"message": deltas.joined(message)}, bool(body.get("finish_reason"))


def write_reply(reply: Reply) -> Object:
    calls = dig(next(iter(chat.write_reply(reply)["choices"]), None), "message", "tool_calls")
    content = [{"type": "text", "text": reply.text}] * bool(reply.text)
    return {
        "id": reply.id,
        "finish_reason": "MAX_TOKENS" if reply.is_cut else "TOOL_CALL" if calls else "COMPLETE",
        "message": {"role": "assistant", **filled({"content": content, "tool_calls": calls})},
        "usage": _usage(reply),
    }


def write_stream(body: Object, cut: Cut, is_whole: bool, has_raised: bool) -> Iterator[str]:
    def event(kind: str, message: Object | None = None, **more: object) -> str:
        delta = {} if message is None else {"delta": {"message": message}}
        return stream_frames.event({"type": kind, **delta, **more}, kind)

    message = mapping(body.get("message"))
    yield event("message-start", {"role": "assistant"}, id=body.get("id"))
    if plan := message.get("tool_plan"):
        yield event("tool-plan-delta", {"tool_plan": plan})
    for index, block in enumerate(objects(message.get("content"))):
        kind = string(block.get("type")) or "text"
        yield event("content-start", {"content": {"type": kind, kind: ""}}, index=index)
        for piece in cut(string(block.get(kind))):
            yield event("content-delta", {"content": {kind: piece}}, index=index)
        yield event("content-end", index=index)
    for index, call in enumerate(objects(message.get("tool_calls"))):
        called = mapping(call.get("function"))
        opened = call | {"function": called | {"arguments": ""}}
        yield event("tool-call-start", {"tool_calls": opened}, index=index)
        arguments = {"function": {"arguments": called.get("arguments")}}
        yield event("tool-call-delta", {"tool_calls": arguments}, index=index)
        yield event("tool-call-end", index=index)
    if body.get("finish_reason"):
        yield event("message-end", delta=filled({key: body.get(key) for key in ("finish_reason", "usage")}))


def read_v1_message(item: Object) -> Message:
    role = string(item.get("role")).lower()
    parts: list[Part] = read_content(item.get("message", item.get("text")))
    parts += [
        tool_call("", call.get("name"), call.get("parameters")) for call in objects(item.get("tool_calls"))
    ]
    parts += [
        tool_result("", result.get("outputs"), dig(result, "call", "name"))
        for result in objects(item.get("tool_results"))
    ]
    return Message("assistant" if role in ("", "chatbot") else role, parts)


def read_v1_more(body: Object, prompt: Prompt) -> None:
    """The newest message has a key of its own."""
    prompt.messages[:0] = map(read_v1_message, objects(body.get("chat_history")))
    if results := body.get("tool_results"):
        prompt.messages.append(read_v1_message({"role": "tool", "tool_results": results}))
    prompt.continues = string(body.get("conversation_id")) or None


def read_v1_reply(body: Object) -> Reply:
    reply = Reply(id=string(body.get("generation_id")) or None, tokens=_tokens(body))
    if "text" in body:
        reply.choices.append(read_v1_message(body))
        reply.choices[0].finish_reason = _finish_reason(body)
    return reply


def assemble_v1(events: list[Object]) -> tuple[Object, bool]:
    last = events[-1]
    if last.get("event_type") == "stream-end" and mapping(last.get("response")):
        return {"finish_reason": last.get("finish_reason"), **last["response"]}, True
    texts = [string(each.get("text")) for each in events if each.get("event_type") == "text-generation"]
    return {"text": "".join(texts), "error": last.get("error")}, False


def write_v1_reply(reply: Reply) -> Object:
    calls = [{"name": call.name, "parameters": mapping(call.arguments)} for call in reply.tool_calls]
    return {
        "generation_id": reply.id,
        "text": reply.text,
        "finish_reason": "MAX_TOKENS" if reply.is_cut else "COMPLETE",
        "meta": _usage(reply),
        **filled({"tool_calls": calls}),
    }


def write_v1_stream(body: Object, cut: Cut, is_whole: bool, has_raised: bool) -> Iterator[str]:
    def event(kind: str, **more: object) -> str:
        return stream_frames.event({"event_type": kind, "is_finished": kind == "stream-end", **more})

    yield event("stream-start", generation_id=body.get("generation_id"))
    yield from (event("text-generation", text=piece) for piece in cut(string(body.get("text"))))
    if calls := body.get("tool_calls"):
        yield event("tool-calls-generation", tool_calls=calls)
    if reason := body.get("finish_reason"):
        yield event("stream-end", finish_reason=reason, response=body)


def as_v1_stream(url: str, request: Object, events: list[str]) -> Framed | None:
    return ("ndjson", events) if request.get("stream") is True else None


def read_embeddings(body: Object) -> Reply:
    rows = body.get("embeddings")
    return Reply(vectors=vectors(next(iter(mapping(rows).values()), rows)), tokens=_tokens(body))


def _finish_reason(body: Object) -> str | None:
    return string(body.get("finish_reason")).lower() or None


def _usage(reply: Reply) -> Object:
    counts = dict(zip(("input_tokens", "output_tokens"), reply.counts, strict=True))
    return {"billed_units": counts, "tokens": counts}


def _tokens(body: Object) -> Tokens | None:
    """Those that are billed, which leave out the provider's own template."""
    usage = mapping(body.get("usage") or body.get("meta"))
    counts = mapping(usage.get("billed_units") or usage.get("tokens"))
    given, made = (count(whole_number(counts.get(f"{side}_tokens"))) for side in ("input", "output"))
    return None if given is None else Tokens(input=given, output=made or 0)


CHAT = Format(
    name="cohere.chat",
    provider=PROVIDER,
    providers=(Provider(PROVIDER, ("api.cohere.ai", "api.cohere.com")),),
    routes=(Route("/v2/chat", ("model", "messages")),),
    history="messages",
    read_item=read_message,
    settings=USUAL_SETTINGS | {"p": "top_p", "k": "top_k", "response_format.type": "output_type"},
    read_body=read_reply,
    write_reply=write_reply,
    assemble=assemble,
    write_stream=write_stream,
    piece_keys=("text", "thinking", "tool_plan", "arguments"),
    services=(SERVICE,),
)
CHAT_V1 = replace(
    CHAT,
    name="cohere.chat_v1",
    routes=(Route("/v1/chat", ("message", "model|stream")),),
    history="message",
    read_item=read_v1_message,
    instructions=("preamble",),
    held_keys=("conversation_id",),
    read_more=read_v1_more,
    read_body=read_v1_reply,
    write_reply=write_v1_reply,
    assemble=assemble_v1,
    write_stream=write_v1_stream,
    as_stream=as_v1_stream,
    takes_text=True,
    takes_messages=False,
    unrepeatable={"conversation_id": "belongs to a conversation that the provider holds"},
)
EMBEDDINGS = Format(
    name="cohere.embeddings",
    operation="embeddings",
    provider=PROVIDER,
    routes=(Route("/v[12]/embed", ("model", "texts|inputs|images")),),
    history="texts",
    read_item=read_message,
    read_body=read_embeddings,
)
