"""Amazon Bedrock's Converse, and its Invoke, whose bodies are each model's own.

Claude's are Messages and some are Chat Completions: those formats take their routes from `invoked`.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from agentlog.wire import deltas, stream_frames
from agentlog.wire.api import USUAL_SETTINGS, Charge, Cut, Format, Framed, Provider, Route, Service, if_asked
from agentlog.wire.content_blocks import media, read_content, tool_call, tool_result, vectors, wording
from agentlog.wire.conversation import Message, Other, Part, Reasoning, Refusal, Reply, Text, Tokens, Tool
from agentlog.wire.loose import Object, as_text, count, dig, mapping, objects, parsed, string, whole_number

PROVIDER = "aws.bedrock"
SERVICE = Service(
    ("AWS_ENDPOINT_URL_BEDROCK_RUNTIME", "AWS_ENDPOINT_URL", "ANTHROPIC_BEDROCK_BASE_URL"),
    None,
    r"/model/\w[^/]*/(converse(-stream)?|invoke(-with-response-stream)?)",
    {"AWS_BEARER_TOKEN_BEDROCK": ("authorization", "Bearer ")},
    own_addresses=r"https://bedrock-runtime(-fips)?\.[a-z]{2}(-[a-z]+)+-\d\.amazonaws\.com",
    sign="/model/[^/]+/(converse|invoke)",
    login="AWS",
)

_ANY_MODEL = r"\w[^/]*"
_METRICS = "amazon-bedrock-invocationMetrics"
_REFUSED = ("guardrail_intervened", "content_filtered")
_SETTINGS = {
    f"{within}.{key}": name
    for within in ("inferenceConfig", "textGenerationConfig")
    for key, name in {
        "temperature": "temperature", "topP": "top_p", "topK": "top_k", "maxTokens": "max_tokens",
        "maxTokenCount": "max_tokens", "stopSequences": "stop_sequences",
    }.items()
}  # fmt: skip

# From the models that take one text: the lists of results, the text, and why it ended.
_RESULTS = ("results", "outputs", "generations")
_TEXTS = ("generation", "completion", "outputText", "text")
_REASONS = ("stop_reason", "completionReason", "finish_reason")


def invoked(*needs: str, model: str = _ANY_MODEL) -> tuple[Route, ...]:
    return tuple(
        Route(f"/model/({model})/{ending}", needs, PROVIDER)
        for ending in ("invoke", "invoke-with-response-stream")
    )


def invoke_tokens(body: Object, headers: Mapping[str, str]) -> Tokens | None:
    """Bedrock counts for every model: in a stream's last event, or else in the headers."""
    metrics = mapping(body.get(_METRICS))
    given, made = (
        whole_number(metrics.get(f"{side}TokenCount", headers.get(f"x-amzn-bedrock-{side}-token-count")))
        for side in ("input", "output")
    )
    return None if given is None else Tokens(input=count(given), output=count(made or 0))


def read_message(item: Object) -> Message:
    return Message(string(item.get("role")) or "user", read_blocks(item.get("content")))


def read_blocks(content: object) -> list[Part]:
    if type(content) is not list:
        return read_content(content)
    return [_read_block(block) for block in objects(content) if "cachePoint" not in block]


def _read_block(block: Object) -> Part:
    kind, held = next(iter(block.items()), ("unknown", None))
    inner = mapping(held)
    match kind:
        case "text":
            return Text(string(held))
        case "toolUse":
            return tool_call(inner.get("toolUseId"), inner.get("name"), inner.get("input", {}))
        case "toolResult":
            content = objects(inner.get("content"))
            data = [each["json"] for each in content if "json" in each]
            response = (
                wording(read_blocks(content)) if not data else data[0] if len(content) == 1 else content
            )
            return tool_result(inner.get("toolUseId"), response, is_error=inner.get("status") == "error")
        case "reasoningContent":
            return Reasoning(string(dig(inner, "reasoningText", "text")))
        case "guardContent":
            return Text(string(dig(inner, "text", "text")))
        case "citationsContent":
            return Text(wording(read_blocks(inner.get("content"))))
        case "image" | "document" | "video" | "audio":
            inline = dig(inner, "source", "bytes")
            source = inline or dig(inner, "source", "s3Location", "uri")
            return media(kind, source, f"{kind}/{string(inner.get('format'))}", is_inline=bool(inline))
    return Other(kind)


def read_tools(body: Object) -> list[Tool]:
    specs = objects([each.get("toolSpec") for each in objects(dig(body, "toolConfig", "tools"))])
    return [
        Tool(string(spec.get("name")), string(spec.get("description")), dig(spec, "inputSchema", "json"))
        for spec in specs
    ]


def read_reply(body: Object) -> Reply:
    reply = Reply()
    if message := mapping(dig(body, "output", "message")):
        reason, parts = string(body.get("stopReason")) or None, read_blocks(message.get("content"))
        if reason in _REFUSED:
            parts.append(Refusal(reason.replace("_", " ")))
        reply.choices.append(Message("assistant", parts, reason))
    if usage := mapping(body.get("usage")):
        fresh = count(usage.get("inputTokens"))
        read, written = (
            count(usage.get(f"cache{way}InputTokens", usage.get(f"cache{way}InputTokenCount")))
            for way in ("Read", "Write")
        )
        reply.tokens = Tokens(
            input=None if fresh is None else fresh + (read or 0) + (written or 0),
            output=count(usage.get("outputTokens")),
            cache_read=read,
            cache_write=written,
        )
    return reply


def read_charges(body: Object) -> list[Charge]:
    for_an_hour = [each for each in objects(dig(body, "usage", "cacheDetails")) if each.get("ttl") == "1h"]
    named = {
        "service_tier": dig(body, "serviceTier", "type"),
        "speed": dig(body, "performanceConfig", "latency"),
    }
    fees = {"cache_write_1h_tokens": sum(count(each.get("inputTokens")) or 0 for each in for_an_hour)}
    terms = {key: value for key, value in named.items() if string(value) not in ("", "default", "standard")}
    return [Charge(fees=fees, terms=terms)]


def assemble(events: list[Object]) -> tuple[Object, bool]:
    body: Object = {}
    blocks: dict[int, Object] = {}
    for event in events:
        for kind, held in event.items():
            inner = mapping(held)
            if kind in ("contentBlockStart", "contentBlockDelta"):
                block = blocks.setdefault(count(inner.get("contentBlockIndex")) or 0, {})
                deltas.merge(block, mapping(inner.get("start") or inner.get("delta")))
            elif kind in ("messageStop", "metadata"):
                body.update({key: value for key, value in inner.items() if key != "p"})
            elif kind in ("error", _METRICS):
                body[kind] = held
    content = [deltas.joined(block) for _, block in sorted(blocks.items()) if block]
    for block in content:
        if use := mapping(block.get("toolUse")):
            use["input"] = parsed(string(use.get("input")) or "{}")
        if "text" in mapping(block.get("reasoningContent")):
            block["reasoningContent"] = {"reasoningText": block["reasoningContent"]}
    body["output"] = {"message": {"role": "assistant", "content": content}}
    return body, "stopReason" in body


def read_text_reply(body: Object) -> Reply:
    results = next((objects(body[key]) for key in _RESULTS if key in body), [body])
    reply = Reply()
    for result in results:
        if (text := _first(result, _TEXTS)) is not None:
            reason = string(_first(result, _REASONS)).lower() or None
            reply.choices.append(Message("assistant", read_content(string(text)), reason))
    given = count(_first(body, ("prompt_token_count", "inputTextTokenCount")))
    made = count(body.get("generation_token_count", results[0].get("tokenCount") if results else None))
    if given is not None and _METRICS not in body:
        reply.tokens = Tokens(input=given, output=made)
    return reply


def assemble_text(events: list[Object]) -> tuple[Object, bool]:
    body: Object = {}
    pieces = []
    for event in events:
        result = next((each for key in _RESULTS for each in objects(event.get(key))), event)
        pieces.append(string(_first(result, _TEXTS)))
        body.update({key: value for key, value in (event | result).items() if value and key not in _RESULTS})
    body[next((key for key in _TEXTS if key in body), "text")] = "".join(pieces)
    return body, _METRICS in body or bool(_first(body, _REASONS))


def read_embeddings(body: Object) -> Reply:
    rows = body.get("embeddings", [body["embedding"]] if "embedding" in body else None)
    given = count(body.get("inputTextTokenCount"))
    return Reply(
        vectors=vectors(next(iter(mapping(rows).values()), rows)),
        tokens=None if given is None else Tokens(input=given, output=0),
    )


def write_reply(reply: Reply) -> Object:
    calls = [
        {"toolUse": {"toolUseId": call.id, "name": call.name, "input": mapping(call.arguments)}}
        for call in reply.tool_calls
    ]
    content = [*[{"text": reply.text}] * bool(reply.text), *calls]
    given, made = reply.counts
    return {
        "output": {"message": {"role": "assistant", "content": content}},
        "stopReason": "max_tokens" if reply.is_cut else "tool_use" if calls else "end_turn",
        "usage": {"inputTokens": given, "outputTokens": made, "totalTokens": given + made},
        "metrics": {"latencyMs": 0},
    }


def write_stream(body: Object, cut: Cut, is_whole: bool, has_raised: bool) -> Iterator[str]:
    def event(name: str, **held: object) -> str:
        return stream_frames.event({name: held}, name)

    yield event("messageStart", role="assistant")
    for index, block in enumerate(objects(dig(body, "output", "message", "content"))):
        pieces: list[Object] = [{"text": text} for text in cut(string(block.get("text")))]
        if use := dict(mapping(block.get("toolUse"))):
            pieces = [{"toolUse": {"input": as_text(use.pop("input", {}))}}]
            yield event("contentBlockStart", contentBlockIndex=index, start={"toolUse": use})
        elif thought := mapping(block.get("reasoningContent")):
            held = mapping(thought.get("reasoningText")) or thought
            pieces = [{"reasoningContent": {key: value}} for key, value in held.items()]
        yield from (event("contentBlockDelta", contentBlockIndex=index, delta=piece) for piece in pieces)
        yield event("contentBlockStop", contentBlockIndex=index)
    if "stopReason" in body:
        yield event("messageStop", stopReason=body["stopReason"])
    if "usage" in body:
        yield event("metadata", usage=body["usage"], metrics=body.get("metrics"))
    if error := body.get("error"):
        yield stream_frames.event({"type": "error", "error": error}, "error")


def write_text_reply(reply: Reply) -> Object:
    """In the shape that the model's maker gives it."""
    text, reason = reply.text, "length" if reply.is_cut else "stop"
    given, made = reply.counts
    titan = {
        "outputText": text,
        "tokenCount": made,
        "completionReason": "LENGTH" if reply.is_cut else "FINISH",
    }
    cohere = {"text": text, "finish_reason": "MAX_TOKENS" if reply.is_cut else "COMPLETE"}
    by_maker: dict[str, Object] = {
        "amazon.": {"inputTextTokenCount": given, "results": [titan]},
        "anthropic.": {"completion": text, "stop_reason": "max_tokens" if reply.is_cut else "stop_sequence"},
        "cohere.command-r": cohere,
        "cohere.": {"generations": [cohere]},
        "mistral.": {"outputs": [{"text": text, "stop_reason": reason}]},
    }
    counts = {"prompt_token_count": given, "generation_token_count": made}
    found = (body for maker, body in by_maker.items() if maker in (reply.model or ""))
    return next(found, {"generation": text, "stop_reason": reason, **counts})


def write_text_stream(body: Object, cut: Cut, is_whole: bool, has_raised: bool) -> Iterator[str]:
    """Titan streams a result on its own."""
    yield stream_frames.event(next(iter(objects(body.get("results"))), body))


def as_stream(url: str, request: Object, events: list[str]) -> Framed | None:
    """For every format that Bedrock serves, since there the route says whether to stream."""
    path = url.partition("?")[0].rstrip("/")
    if path.endswith("/converse-stream"):
        return "aws-eventstream", events
    if path.endswith("/invoke-with-response-stream"):
        held = [data for data in map(stream_frames.data_of, events) if data != stream_frames.DONE]
        return "aws-eventstream", [stream_frames.event(data, "chunk") for data in held]
    return if_asked(url, request, events)


def _first(data: Object, keys: tuple[str, ...]) -> Any:
    return next((data[key] for key in keys if data.get(key) is not None), None)


def _write_item(item: Object) -> Object:
    return item | {"content": [{"text": item["content"]}]}


def _text_format(name: str, history: str) -> Format:
    return Format(
        name=name,
        operation="text_completion",
        provider=PROVIDER,
        routes=invoked(history),
        history=history,
        read_item=read_message,
        settings=USUAL_SETTINGS
        | _SETTINGS
        | dict.fromkeys(("max_gen_len", "max_tokens_to_sample"), "max_tokens"),
        read_body=read_text_reply,
        write_reply=write_text_reply,
        assemble=assemble_text,
        write_stream=write_text_stream,
        as_stream=as_stream,
        piece_keys=_TEXTS,
        counter_keys=("generation_token_count",),
        services=(SERVICE,),
        takes_text=True,
        takes_messages=False,
    )


def _embeddings_format(name: str, history: str) -> Format:
    return Format(
        name=name,
        operation="embeddings",
        provider=PROVIDER,
        routes=invoked(history, model="[^/]*embed[^/]*"),
        history=history,
        read_item=read_message,
        read_body=read_embeddings,
    )


CONVERSE = Format(
    name="bedrock.converse",
    provider=PROVIDER,
    providers=(Provider(PROVIDER, word="bedrock", price_list="aws"),),
    routes=(
        Route(f"/model/({_ANY_MODEL})/converse", ("messages|promptVariables",)),
        Route(f"/model/({_ANY_MODEL})/converse-stream", ("messages|promptVariables",)),
        *invoked("messages", model=r"[^/]*amazon\.nova[^/]*"),
        *invoked("messages", "schemaVersion|inferenceConfig"),
    ),
    history="messages",
    read_item=read_message,
    instructions=("system",),
    read_instructions=read_blocks,
    tool_keys=("toolConfig",),
    read_tools=read_tools,
    settings=_SETTINGS,
    tool_choice=("toolConfig", "toolChoice"),
    read_body=read_reply,
    read_charges=read_charges,
    write_reply=write_reply,
    assemble=assemble,
    write_stream=write_stream,
    as_stream=as_stream,
    piece_keys=("text", "input"),
    counter_keys=("p",),
    services=(SERVICE,),
    write_item=_write_item,
    write_instructions=lambda text: [{"text": text}],
)
# One for each key that a model takes its text in.
INVOKE = (
    _embeddings_format("bedrock.titan_embeddings", "inputText"),
    _embeddings_format("bedrock.cohere_embeddings", "texts"),
    _text_format("bedrock.invoke", "prompt"),
    _text_format("bedrock.invoke_titan", "inputText"),
    _text_format("bedrock.invoke_cohere", "message"),
)
