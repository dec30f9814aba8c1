"""OpenAI's Chat Completions, and the text Completions and embeddings that share its envelope."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from agentlog.wire import bedrock, deltas, gemini, stream_frames
from agentlog.wire.api import USUAL_SETTINGS, Charge, Cut, Format, Provider, Route, Service
from agentlog.wire.content_blocks import media, problem, read_content, tool_call, tool_result, vectors
from agentlog.wire.conversation import (
    CUT_SHORT,
    Message,
    Part,
    Prompt,
    Reasoning,
    Refusal,
    Reply,
    Text,
    Tokens,
    ToolCall,
    ToolResult,
    parts_of,
)
from agentlog.wire.loose import Object, as_text, count, dig, filled, mapping, objects, string

DEFAULT_TIERS = ("", "auto", "default", "standard", "on_demand")
DEPLOYMENT = r"/deployments/(\w[^/]*)"
SETTINGS = USUAL_SETTINGS | {
    "max_completion_tokens": "max_tokens",
    "random_seed": "seed",
    "n": "choice.count",
    "encoding_format": "encoding_formats",
    "reasoning_effort": "reasoning.level",
    "reasoning.effort": "reasoning.level",
    "response_format.type": "output_type",
}

PROVIDER, AZURE_PROVIDER = "openai", "azure.ai.openai"
PROVIDERS = (
    Provider(PROVIDER, models=r"(ft:)?(gpt-|chatgpt-|o\d)", is_imitated=True),
    Provider(AZURE_PROVIDER, ("openai.azure.com",), word="azure", price_list="azure"),
    Provider("deepseek", ("api.deepseek.com",)),
    Provider("groq", ("api.groq.com",), agents=("groq/", "asyncgroq/")),
    Provider("mistral_ai", ("api.mistral.ai",), agents=("mistral",)),
    Provider("openrouter", ("openrouter.ai",)),
    Provider("perplexity", ("api.perplexity.ai",)),
    Provider("x_ai", ("api.x.ai",), price_list="x-ai"),
)

_ROUTES = r"/((chat/)?completions|responses(/compact)?)"
_BEARER = ("authorization", "Bearer ")
OPENAI = Service(
    ("OPENAI_BASE_URL", "OPENAI_API_BASE"),
    "https://api.openai.com/v1",
    _ROUTES,
    {"OPENAI_API_KEY": _BEARER},
    route="/chat/completions",
    optional_headers={"OPENAI_ORG_ID": "openai-organization", "OPENAI_PROJECT_ID": "openai-project"},
)
AZURE = Service(
    ("AZURE_OPENAI_ENDPOINT",),
    None,
    r"/openai(/v1|/deployments/\w[\w.-]*)?" + _ROUTES,
    {"AZURE_OPENAI_AD_TOKEN": _BEARER, "AZURE_OPENAI_API_KEY": ("api-key", "")},
    route="/openai/v1/chat/completions",
    sign="/openai/deployments/|api-version=",
    provider="azure",
)
GROQ = Service(("GROQ_BASE_URL",), "https://api.groq.com", "/openai/v1" + _ROUTES, {"GROQ_API_KEY": _BEARER})
MISTRAL = Service(
    ("MISTRAL_BASE_URL",), "https://api.mistral.ai", "/v1(/fim)?" + _ROUTES, {"MISTRAL_API_KEY": _BEARER}
)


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
        if message.finish_reason == "error":  # A gateway says there what went wrong upstream.
            reply.error = reply.error or problem(choice.get("error"))
    return reply


def read_embeddings(body: Object) -> Reply:
    reply = Reply(tokens=_tokens(body))
    if reply.tokens and reply.tokens.output is None:
        reply.tokens.output = 0
    reply.vectors = vectors([row.get("embedding") for row in objects(body.get("data"))])
    return reply


def assemble(events: list[Object]) -> tuple[Object, bool]:
    body: Object = {}
    choices: dict[int | None, Object] = {}
    for event in events:
        event.pop("obfuscation", None)
        for piece in objects(event.get("choices")):
            deltas.merge(choices.setdefault(count(piece.get("index")) or 0, {}), piece)
        body.update({key: value for key, value in event.items() if value or key not in body})
    body["choices"] = [deltas.joined(choice) for _, choice in sorted(choices.items())]
    for choice in body["choices"]:
        if "delta" in choice:
            choice["message"] = {"role": "assistant", "content": None, **mapping(choice.pop("delta"))}
    if "object" in body:
        body["object"] = string(body["object"]).removesuffix(".chunk")
    return body, bool(choices) and all(choice.get("finish_reason") for choice in body["choices"])


def _tokens(body: Object) -> Tokens | None:
    # Groq puts a stream's counts under a key of its own.
    if not (usage := mapping(body.get("usage") or dig(body, "x_groq", "usage"))):
        return None
    prompt = mapping(usage.get("prompt_tokens_details"))
    return Tokens(
        input=count(usage.get("prompt_tokens")),
        output=count(usage.get("completion_tokens")),
        cache_read=count(prompt.get("cached_tokens", usage.get("prompt_cache_hit_tokens"))),
        cache_write=count(prompt.get("cache_write_tokens")),
        reasoning=count(mapping(usage.get("completion_tokens_details")).get("reasoning_tokens")),
    )


def tier_of(body: Object) -> dict[str, str]:
    tier = string(body.get("service_tier"))
    return {} if tier in DEFAULT_TIERS else {"service_tier": tier}


def read_charges(body: Object) -> list[Charge]:
    shares = {
        "input_audio_tokens": count(dig(body, "usage", "prompt_tokens_details", "audio_tokens")),
        "output_audio_tokens": count(dig(body, "usage", "completion_tokens_details", "audio_tokens")),
    }
    return [Charge(shares=shares, terms=tier_of(body))]


def write_reply(reply: Reply) -> Object:
    def choice(index: int, said: Message) -> Object:
        calls = [
            {
                "id": call.id,
                "type": "function",
                "function": {"name": call.name, "arguments": as_text(call.arguments)},
            }
            for call in parts_of([said], ToolCall)
        ]
        refusal = "".join(part.content for part in parts_of([said], Refusal))
        message = {"role": "assistant", "content": said.text or (None if calls or refusal else "")}
        reason = "length" if said.finish_reason in CUT_SHORT else "tool_calls" if calls else "stop"
        return {
            "index": index,
            "message": message | filled({"tool_calls": calls, "refusal": refusal}),
            "finish_reason": "content_filter" if said.finish_reason == "content_filter" else reason,
        }

    read, written = reply.counts
    return {
        "id": reply.id,
        "object": "chat.completion",
        "created": 0,
        "model": reply.model,
        "choices": [choice(*each) for each in enumerate(reply.choices)],
        "usage": {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written},
    }


def write_completion(reply: Reply) -> Object:
    body = write_reply(reply) | {"object": "text_completion"}
    for choice in objects(body["choices"]):
        choice["text"] = choice.pop("message")["content"] or ""
    return body


def write_stream(body: Object, cut: Cut, is_whole: bool, has_raised: bool) -> Iterator[str]:
    error = body.pop("error", None)
    yield from map(stream_frames.event, _chunks(body, cut))
    if error:
        yield stream_frames.event({"type": "error", "error": error})
    if is_whole:
        yield stream_frames.event(stream_frames.DONE)


def _chunks(body: Object, cut: Cut) -> Iterator[Object]:
    head = {key: value for key, value in body.items() if key not in ("choices", "usage", "type")}
    if head.get("object") == "chat.completion":
        head["object"] = "chat.completion.chunk"
    for choice in objects(body.get("choices")):
        rest = {key: value for key, value in choice.items() if key not in ("message", "text")}
        if "message" in choice:
            pieces: list[Object] = [{"delta": delta} for delta in _deltas(mapping(choice["message"]), cut)]
            last: Object = {"delta": {}, **rest}
        else:
            pieces, last = [{"text": text} for text in cut(string(choice.get("text")))], {"text": "", **rest}
        for piece in pieces:
            yield {**head, "choices": [{"index": choice.get("index", 0), **piece, "finish_reason": None}]}
        if choice.get("finish_reason"):
            yield {**head, "choices": [{"index": 0, **last}]}
    if body.get("usage"):
        yield {**head, "choices": [], "usage": body["usage"]}


def _deltas(message: Object, cut: Cut) -> Iterator[Object]:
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


def write_request(prompt: Prompt) -> Object:
    items: list[Object] = []
    for message in (Message("system", prompt.instructions), *prompt.messages):
        items += [
            {"role": "tool", "tool_call_id": result.id, "content": as_text(result.response)}
            for result in parts_of([message], ToolResult)
        ]
        calls: list[Object] = [
            {
                "id": call.id,
                "type": "function",
                "function": {"name": call.name, "arguments": as_text(call.arguments)},
            }
            for call in parts_of([message], ToolCall)
        ]
        if said := filled({"content": message.words, "tool_calls": calls}):
            items.append({"role": message.role, **said})
    tools = [{"type": "function", "function": tool.described("parameters")} for tool in prompt.tools]
    keys = {name: name for name in USUAL_SETTINGS.values()}
    keys |= {"stop_sequences": "stop", "choice.count": "n", "reasoning.level": "reasoning_effort"}
    settings = {keys[name]: value for name, value in prompt.settings.items() if name in keys}
    return filled({"model": prompt.model, "messages": items, "tools": tools}) | settings


CHAT = Format(
    name="openai.chat",
    provider=PROVIDER,
    providers=PROVIDERS,
    is_common=True,
    routes=(
        Route(DEPLOYMENT + "/chat/completions", ("messages",), AZURE_PROVIDER),
        Route("/chat/completions", ("messages",)),
        *bedrock.invoked("messages"),
    ),
    history="messages",
    read_item=read_message,
    settings=SETTINGS,
    read_body=read_reply,
    reply_key="choices",
    read_charges=read_charges,
    write_reply=write_reply,
    assemble=assemble,
    piece_keys=("content", "reasoning_content", "reasoning", "refusal", "arguments", "text"),
    counter_keys=("obfuscation", "p", "completion_tokens", "total_tokens"),
    write_stream=write_stream,
    as_stream=bedrock.as_stream,
    services=(OPENAI, AZURE, GROQ, MISTRAL, bedrock.SERVICE, gemini.VERTEX_SERVICE),
    write_request=write_request,
)
COMPLETIONS = replace(
    CHAT,
    name="openai.completions",
    operation="text_completion",
    routes=(
        Route(DEPLOYMENT + "/completions", ("prompt",), AZURE_PROVIDER),
        Route("/completions", ("prompt", "model|max_tokens|temperature")),
    ),
    history="prompt",
    reply_key=None,
    write_reply=write_completion,
    takes_text=True,
    takes_messages=False,
)
EMBEDDINGS = Format(
    name="openai.embeddings",
    operation="embeddings",
    provider=PROVIDER,
    routes=(
        Route(DEPLOYMENT + "/embeddings", ("input",), AZURE_PROVIDER),
        Route("/embeddings", ("input", "model")),
    ),
    history="input",
    read_item=read_message,
    settings=SETTINGS,
    read_body=read_embeddings,
)
