"""Anthropic's Messages, also as Bedrock and Vertex AI serve it."""

from __future__ import annotations

import functools
from collections.abc import Iterator

import msgspec

from agentlog.wire import bedrock, gemini, provider_tools, stream_frames
from agentlog.wire.api import USUAL_SETTINGS, Charge, Cut, Format, Provider, Route, Service
from agentlog.wire.content_blocks import read_content, tool_call
from agentlog.wire.conversation import (
    SYSTEM_ROLES,
    Message,
    Prompt,
    ProviderCall,
    Refusal,
    Reply,
    Tokens,
    ToolCall,
    ToolResult,
    parts_of,
)
from agentlog.wire.loose import Object, as_text, count, dig, filled, mapping, objects, parsed, string

DEFAULT_MAX_TOKENS = 4096
"""A request must have a limit."""

PROVIDER = "anthropic"
ANTHROPIC = Service(
    ("ANTHROPIC_BASE_URL", "ANTHROPIC_API_BASE"),
    "https://api.anthropic.com",
    "/v1/messages",
    {"ANTHROPIC_API_KEY": ("x-api-key", ""), "ANTHROPIC_AUTH_TOKEN": ("authorization", "Bearer ")},
    route="/v1/messages",
    headers={"anthropic-version": "2023-06-01"},
)

_ZERO_USAGE = {"output_tokens": 0}


def read_message(item: Object) -> Message:
    return Message(string(item.get("role")) or "user", read_content(item.get("content")))


def read_more(body: Object, prompt: Prompt) -> None:
    prompt.continues = string(dig(body, "thread", "previous_message_id")) or None
    prompt.inherits_setup = bool(prompt.continues)


def read_reply(body: Object) -> Reply:
    reply = Reply()
    if "content" in body:
        reason = string(body.get("stop_reason")) or None
        parts = read_content(body["content"])
        if reason == "refusal":
            parts.append(Refusal(string(mapping(body.get("stop_details")).get("explanation")) or "refused"))
        reply.choices.append(Message("assistant", parts, reason))
        reply.provider_calls = _provider_calls(objects(body["content"]))
    if usage := mapping(body.get("usage")):
        reply.tokens = functools.reduce(_added, map(_tokens, _iterations(usage)))
        reply.tokens.reasoning = count(dig(usage, "output_tokens_details", "thinking_tokens"))
    return reply


def _added(first: Tokens, second: Tokens) -> Tokens:
    pairs = zip(msgspec.structs.astuple(first), msgspec.structs.astuple(second), strict=True)
    totals = [None if pair == (None, None) else sum(filter(None, pair)) for pair in pairs]
    return Tokens(**dict(zip(Tokens.__struct_fields__, totals, strict=True)))


def read_charges(body: Object) -> list[Charge]:
    usage = mapping(body.get("usage"))
    named = {key: string(usage.get(key)) for key in ("service_tier", "speed")}
    terms = {key: value for key, value in named.items() if value not in ("", "standard")}
    charges = [
        Charge(
            string(each.get("model")) or None,
            _tokens(each),
            fees={"cache_write_1h_tokens": count(dig(each, "cache_creation", "ephemeral_1h_input_tokens"))},
            terms=terms,
        )
        for each in _iterations(usage)
    ]
    searches = count(dig(usage, "server_tool_use", "web_search_requests"))
    return charges + [Charge(tokens=Tokens(), fees={"web_searches": searches})] * bool(searches)


def _iterations(usage: Object) -> list[Object]:
    """The totals beside them leave out a compaction, an advisor and a model that declined."""
    listed = objects(usage.get("iterations"))
    return (
        listed
        if any(each.get("type") in ("message", "fallback_message") for each in listed)
        else [usage, *listed]
    )


def _tokens(usage: Object) -> Tokens:
    fresh = count(usage.get("input_tokens"))
    read = count(usage.get("cache_read_input_tokens"))
    written = count(usage.get("cache_creation_input_tokens"))
    return Tokens(
        input=None if fresh is None else fresh + (read or 0) + (written or 0),
        output=count(usage.get("output_tokens")),
        cache_read=read,
        cache_write=written,
    )


def _provider_calls(blocks: list[Object]) -> list[ProviderCall]:
    """There is a block for the call and one for its result. A paused turn leaves the call behind."""
    uses = {string(each.get("id")): each for each in blocks if string(each.get("type")).endswith("_tool_use")}
    found = []
    for block in blocks:
        if (kind := string(block.get("type"))).endswith("_tool_result"):
            call_id, content = string(block.get("tool_use_id")), block.get("content")
            use = uses.get(call_id, {})
            call = tool_call(
                call_id, use.get("name") or kind.removesuffix("_tool_result"), use.get("input", {})
            )
            has_failed = block.get("is_error") is True or string(mapping(content).get("type")).endswith(
                "_error"
            )
            found.append(
                ProviderCall(call, error=provider_tools.reason(content))
                if has_failed
                else ProviderCall(call, provider_tools.result(content))
            )
    return found


def assemble(events: list[Object]) -> tuple[Object, bool]:
    body: Object = {}
    blocks: dict[int, Object] = {}
    pieces: dict[tuple[int, str], list[str]] = {}
    is_complete = False
    for event in events:
        kind, index = event.get("type"), count(event.get("index")) or 0
        if kind == "content_block_delta":
            for field, value in mapping(event.get("delta")).items():
                if field == "citation":
                    block = blocks.setdefault(index, {"type": "text"})
                    block["citations"] = [*objects(block.get("citations")), value]
                elif field != "type" and type(value) is str:
                    pieces.setdefault((index, field), []).append(value)
        elif kind == "content_block_start":
            blocks[index] = mapping(event.get("content_block"))
        elif kind == "message_start":
            body = mapping(event.get("message"))
        elif kind == "message_delta":
            # Counts are running totals, so a later one replaces an earlier one.
            counts = {key: value for key, value in mapping(event.get("usage")).items() if value is not None}
            body.update(mapping(event.get("delta")), usage=mapping(body.get("usage")) | counts)
        elif kind == "message_stop":
            is_complete = True
        elif kind == "error":
            body["error"] = event.get("error") or "error"
    for (index, field), texts in pieces.items():
        block, text = blocks.setdefault(index, {"type": "text"}), "".join(texts)
        if field != "partial_json":
            block[field] = string(block.get(field)) + text
        elif text:
            block["input"] = parsed(text)
    body["content"] = objects(body.get("content")) + [block for _, block in sorted(blocks.items())]
    if not is_complete and not body.get("stop_reason"):
        # The opening event's count is a placeholder, not what was generated.
        mapping(body.get("usage")).pop("output_tokens", None)
    return body, is_complete


def write_reply(reply: Reply) -> Object:
    calls = [
        {"type": "tool_use", "id": call.id, "name": call.name, "input": mapping(call.arguments)}
        for call in reply.tool_calls
    ]
    return {
        "id": reply.id,
        "type": "message",
        "role": "assistant",
        "model": reply.model,
        "content": [*[{"type": "text", "text": reply.text}] * bool(reply.text), *calls],
        "stop_reason": "max_tokens" if reply.is_cut else "tool_use" if calls else "end_turn",
        "stop_sequence": None,
        "usage": dict(zip(("input_tokens", "output_tokens"), reply.counts, strict=True)),
    }


def write_stream(body: Object, cut: Cut, is_whole: bool, has_raised: bool) -> Iterator[str]:
    error = body.pop("error", None)
    events = [
        *(_events(body, cut, is_whole) if body else ()),
        *[{"type": "error", "error": error}] * bool(error),
    ]
    return (stream_frames.event(each, each["type"]) for each in events)


def _events(body: Object, cut: Cut, is_whole: bool) -> Iterator[Object]:
    stop = {key: value for key, value in body.items() if key.startswith("stop_")}
    usage, blocks = _ZERO_USAGE | mapping(body.get("usage")), objects(body.get("content"))
    read = {key: count for key, count in usage.items() if not key.startswith("output_")}
    opening = {**body, **dict.fromkeys(stop), "content": [], "usage": read | _ZERO_USAGE}
    yield {"type": "message_start", "message": opening}
    for index, block in enumerate(blocks):
        opened, deltas = _block_events(block, cut)
        yield {"type": "content_block_start", "index": index, "content_block": block | opened}
        yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
        if is_whole or stop.get("stop_reason") or block is not blocks[-1]:
            yield {"type": "content_block_stop", "index": index}
    if is_whole or stop.get("stop_reason"):
        yield {"type": "message_delta", "delta": stop, "usage": usage}
    if is_whole:
        yield {"type": "message_stop"}


def _block_events(block: Object, cut: Cut) -> tuple[Object, list[Object]]:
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


def write_request(prompt: Prompt) -> Object:
    items: list[Object] = []
    for message in prompt.messages:
        results = [
            {"type": "tool_result", "tool_use_id": result.id, "content": as_text(result.response)}
            | filled({"is_error": result.is_error})
            for result in parts_of([message], ToolResult)
        ]
        calls: list[Object] = [
            {"type": "tool_use", "id": call.id, "name": call.name, "input": mapping(call.arguments)}
            for call in parts_of([message], ToolCall)
        ]
        words = message.words
        blocks: list[Object] = [*results, *([{"type": "text", "text": words}] if words else []), *calls]
        if blocks and message.role not in SYSTEM_ROLES:
            role = "assistant" if message.role == "assistant" else "user"
            items.append({"role": role, "content": blocks if results or calls else words})
    tools = [tool.described("input_schema") for tool in prompt.tools]
    taken = ("temperature", "top_p", "top_k", "max_tokens", "stop_sequences")
    settings = {name: value for name, value in prompt.settings.items() if name in taken}
    body = {"model": prompt.model, "system": prompt.system, "messages": items, "tools": tools}
    return filled(body) | {"max_tokens": DEFAULT_MAX_TOKENS} | settings


MESSAGES = Format(
    name="anthropic.messages",
    provider=PROVIDER,
    providers=(
        Provider(PROVIDER, ("api.anthropic.com",), models="claude", is_imitated=True),
        Provider("azure.ai.inference", word="foundry"),
    ),
    routes=(
        Route("/v1/messages", ("messages", "model")),
        *bedrock.invoked("messages", "anthropic_version"),
        Route(r"/models/(\w[^/]*):(?:r|streamR)awPredict", ("messages", "anthropic_version"), gemini.VERTEX),
    ),
    history="messages",
    read_item=read_message,
    instructions=("system",),
    settings=USUAL_SETTINGS
    | {
        "output_config.format.type": "output_type",
        "output_format.type": "output_type",
        "output_config.effort": "reasoning.level",
    },
    held_keys=("thread",),
    read_more=read_more,
    read_body=read_reply,
    reply_key="stop_reason",
    read_charges=read_charges,
    assemble=assemble,
    piece_keys=("text", "thinking", "partial_json"),
    write_stream=write_stream,
    as_stream=bedrock.as_stream,
    write_reply=write_reply,
    services=(ANTHROPIC, bedrock.SERVICE, gemini.VERTEX_SERVICE),
    write_instructions=str,
    write_request=write_request,
    fork_caveat="headers are not recorded, so any anthropic-beta header is not resent; --continue sends it",
)
