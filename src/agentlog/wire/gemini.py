"""Google's generateContent and embedContent, in the Gemini API and in Vertex AI."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from agentlog.wire import stream_frames
from agentlog.wire.api import Charge, Cut, Format, Framed, Provider, Route, Service, item_problem
from agentlog.wire.content_blocks import media, read_content, tool_call, tool_result, vectors
from agentlog.wire.conversation import (
    Message,
    Other,
    Part,
    ProviderCall,
    Reasoning,
    Refusal,
    Reply,
    Text,
    Tokens,
    Tool,
)
from agentlog.wire.loose import Object, count, dig, mapping, objects, string

PROVIDER, VERTEX = "gcp.gemini", "gcp.vertex_ai"
SERVICE = Service(
    ("GOOGLE_GEMINI_BASE_URL", "GEMINI_API_BASE"),
    "https://generativelanguage.googleapis.com",
    r"(/v1\w*)?/(models|tunedModels)/\w[^/]*:(streamG|g)enerateContent",
    {"GOOGLE_API_KEY": ("x-goog-api-key", ""), "GEMINI_API_KEY": ("x-goog-api-key", "")},
    key_in_query="key",
)
_ON_VERTEX = (
    r"/(publishers/[\w-]+/models|endpoints)/\w[^/]*"
    "(:(streamG|g)enerateContent|:(streamR|r)awPredict|/chat/completions)"
)
VERTEX_SERVICE = Service(
    ("GOOGLE_VERTEX_BASE_URL", "ANTHROPIC_VERTEX_BASE_URL", "VERTEXAI_API_BASE"),
    None,
    r"(/v1\w*)?/projects/\w[\w.:-]*/locations/[\w-]+" + _ON_VERTEX,
    {"CLOUDSDK_AUTH_ACCESS_TOKEN": ("authorization", "Bearer ")},
    own_addresses=r"https://(([a-z]+-[a-z]+\d+-)?aiplatform|aiplatform\.(us|eu)\.rep)\.googleapis\.com",
    sign="/projects/[^/]+/locations/|awPredict",
    key_in_query="key",
    login="Google Cloud",
)
# Its express mode has no project, and takes a key.
VERTEX_EXPRESS = VERTEX_SERVICE._replace(
    routes=r"(/v1\w*)?" + _ON_VERTEX, keys=SERVICE.keys, sign="/publishers/", login=None
)

_BLOCKED = ("safety", "recitation", "blocklist", "prohibited_content", "spii", "image_safety")
_MODALITIES = ("AUDIO", "IMAGE", "VIDEO")
_SETTINGS = {
    "temperature": "temperature", "topP": "top_p", "topK": "top_k", "seed": "seed",
    "maxOutputTokens": "max_tokens", "stopSequences": "stop_sequences", "candidateCount": "choice.count",
    "presencePenalty": "presence_penalty", "frequencyPenalty": "frequency_penalty",
    "responseMimeType": "output_type", "thinkingConfig.thinkingLevel": "reasoning.level",
}  # fmt: skip


def _snake(name: str) -> str:
    return re.sub("[A-Z]", lambda capital: f"_{capital[0].lower()}", name)


def _get(data: Object, name: str) -> Any:
    """A request may spell a key either way."""
    return data[name] if name in data else data.get(_snake(name))


def _routes(ending: str, needs: str) -> tuple[Route, ...]:
    return (
        Route(rf"(?:publishers/[\w-]+/models|endpoints)/(\w[^/]*):{ending}", (needs,), VERTEX),
        Route(rf"/(?:models|tunedModels)/(\w[^/]*):{ending}", (needs,)),
    )


def read_message(item: Object) -> Message:
    role = string(item.get("role")) or "user"
    return Message("assistant" if role == "model" else role, read_parts(item))


def read_parts(content: object) -> list[Part]:
    if type(content) is not dict:
        return read_content(content)
    parts = content.get("parts")
    listed = objects([parts] if type(parts) is dict else parts)
    return [_read_part(part) for part in listed if part.get("text") != ""]


def _read_part(part: Object) -> Part:
    if "text" in part:
        return (Reasoning if part.get("thought") else Text)(string(part["text"]))
    if call := mapping(_get(part, "functionCall")):
        return tool_call(call.get("id"), call.get("name"), call.get("args") or {})
    if result := mapping(_get(part, "functionResponse")):
        response = result.get("response")
        # The value must be an object, so clients put any other under one of these keys.
        keys = list(mapping(response))
        if keys in (["result"], ["output"], ["content"], ["error"]):
            response = mapping(response)[keys[0]]
        return tool_result(result.get("id"), response, result.get("name"), keys == ["error"])
    if data := mapping(_get(part, "inlineData") or _get(part, "fileData")):
        mime_type = string(_get(data, "mimeType"))
        source = data.get("data") or _get(data, "fileUri")
        return media(mime_type.partition("/")[0] or "file", source, mime_type, is_inline="data" in data)
    return Other(next(iter(part), "unknown"))


def read_tools(body: Object) -> list[Tool]:
    found = []
    for group in objects(body.get("tools")):
        declared = objects(_get(group, "functionDeclarations"))
        for each in declared:
            schema = _get(each, "parametersJsonSchema") or _as_json_schema(each.get("parameters"))
            found.append(Tool(string(each.get("name")), string(each.get("description")), schema))
        found += [] if declared else map(Tool, group)
    return found


def _as_json_schema(schema: Any) -> Any:
    """Google's own kind has its types in capitals, and marks one that may be null."""
    if type(schema) is list:
        return list(map(_as_json_schema, schema))
    if type(schema) is not dict:
        return schema
    found = {key: _as_json_schema(value) for key, value in schema.items()}
    if kind := string(found.get("type")).lower():
        found["type"] = [kind, "null"] if found.get("nullable") is True else kind
    return found


def read_reply(body: Object) -> Reply:
    reply = Reply(id=string(body.get("responseId")) or None, model=string(body.get("modelVersion")) or None)
    for candidate in objects(body.get("candidates")):
        parts, reason = read_parts(candidate.get("content")), string(candidate.get("finishReason")).lower()
        if reason in _BLOCKED:
            parts.append(Refusal(string(candidate.get("finishMessage")) or f"blocked: {reason}"))
        reply.choices.append(
            Message("assistant", parts, "content_filter" if reason in _BLOCKED else reason or None)
        )
        reply.provider_calls += [*_code_runs(candidate), *_pages_fetched(candidate)]
    if blocked := string(dig(body, "promptFeedback", "blockReason")).lower():
        reply.choices.append(
            Message("assistant", [Refusal(f"the prompt was blocked: {blocked}")], "content_filter")
        )
    usage = mapping(body.get("usageMetadata"))
    if (given := count(usage.get("promptTokenCount"))) is not None:
        made, thought = count(usage.get("candidatesTokenCount")), count(usage.get("thoughtsTokenCount"))
        reply.tokens = Tokens(
            input=given + (count(usage.get("toolUsePromptTokenCount")) or 0),
            # A count of zero is left out.
            output=(made or 0) + (thought or 0) if made or reply.finish else None,
            cache_read=count(usage.get("cachedContentTokenCount")),
            reasoning=thought,
        )
    return reply


def _code_runs(candidate: Object) -> Iterator[ProviderCall]:
    code = None
    for part in objects(dig(candidate, "content", "parts")):
        code = dig(part, "executableCode", "code") or code
        if ran := mapping(part.get("codeExecutionResult")):
            call, outcome = (
                tool_call("", "code_execution", {"code": code} if code else {}),
                string(ran.get("outcome")),
            )
            if outcome in ("OUTCOME_FAILED", "OUTCOME_DEADLINE_EXCEEDED"):
                yield ProviderCall(call, error=string(ran.get("output")) or outcome)
            else:
                yield ProviderCall(call, ran.get("output"))


def _pages_fetched(candidate: Object) -> Iterator[ProviderCall]:
    for page in objects(dig(candidate, "urlContextMetadata", "urlMetadata")):
        call = tool_call("", "url_context", {"url": page.get("retrievedUrl")})
        status = string(page.get("urlRetrievalStatus"))
        yield ProviderCall(call, error=status if status.endswith(("ERROR", "PAYWALL", "UNSAFE")) else None)


def read_charges(body: Object) -> list[Charge]:
    usage = mapping(body.get("usageMetadata"))
    units = {"prompt": "input_{}_tokens", "cache": "cache_{}_read_tokens", "candidates": "output_{}_tokens"}
    shares = {
        unit.format(each["modality"].lower()): count(each.get("tokenCount"))
        for side, unit in units.items()
        for each in objects(usage.get(f"{side}TokensDetails"))
        if each.get("modality") in _MODALITIES
    }
    asked = [dig(each, "groundingMetadata", "webSearchQueries") for each in objects(body.get("candidates"))]
    queries = sum(len(each) for each in asked if type(each) is list)
    # Models before Gemini 3 pay once for a request, however many searches it took.
    searches = min(queries, 1) if re.match(r"gemini-[12]\.", string(body.get("modelVersion"))) else queries
    tier = string(usage.get("serviceTier") or usage.get("trafficType")).lower()
    terms = {"service_tier": found[0]} if (found := re.search("priority|flex", tier)) else {}
    return [Charge(shares=shares, fees={"web_searches": searches}, terms=terms)]


def assemble(events: list[Object]) -> tuple[Object, bool]:
    body: Object = {}
    candidates: dict[int, Object] = {}
    parts: dict[int, list[list[Object]]] = {}
    for event in events:
        body.update(event)
        for piece in objects(event.get("candidates")):
            index = count(piece.get("index")) or 0
            candidates.setdefault(index, {}).update(piece)
            runs = parts.setdefault(index, [])
            for part in objects(dig(piece, "content", "parts")):
                last = runs[-1][-1] if runs else {}
                if "text" in part and "text" in last and last.get("thought") == part.get("thought"):
                    runs[-1].append(part)
                else:
                    runs.append([part])
    for index, candidate in candidates.items():
        candidate["content"] = {"role": "model", "parts": list(map(_joined, parts[index]))}
    if candidates:
        body["candidates"] = [candidate for _, candidate in sorted(candidates.items())]
    has_ended = bool(candidates) and all(each.get("finishReason") for each in candidates.values())
    return body, has_ended or bool(dig(body, "promptFeedback", "blockReason"))


def _joined(run: list[Object]) -> Object:
    whole = {key: value for part in run for key, value in part.items()}
    return whole | {"text": "".join(string(part["text"]) for part in run)} if len(run) > 1 else whole


def write_reply(reply: Reply) -> Object:
    calls = [
        {"functionCall": {"id": call.id, "name": call.name, "args": mapping(call.arguments)}}
        for call in reply.tool_calls
    ]
    content = {"role": "model", "parts": [*[{"text": reply.text}] * bool(reply.text or not calls), *calls]}
    given, made = reply.counts
    usage = {"promptTokenCount": given, "candidatesTokenCount": made, "totalTokenCount": given + made}
    return {
        "candidates": [
            {"index": 0, "content": content, "finishReason": "MAX_TOKENS" if reply.is_cut else "STOP"}
        ],
        "usageMetadata": usage,
        "modelVersion": reply.model,
        "responseId": reply.id,
    }


def as_stream(url: str, request: Object, events: list[str]) -> Framed | None:
    path, _, query = url.partition("?")
    if ":streamGenerateContent" not in path:
        return None
    return "sse" if "alt=sse" in query else "json-array", events


def write_stream(body: Object, cut: Cut, is_whole: bool, has_raised: bool) -> Iterator[str]:
    yield stream_frames.event(body)


def read_embedding_request(item: Object) -> Message:
    return Message("user", read_parts(item.get("content", item)))


def read_embeddings(body: Object) -> Reply:
    predicted = [mapping(each.get("embeddings")) for each in objects(body.get("predictions"))]
    rows = predicted or objects(body.get("embeddings") or [body.get("embedding")])
    counts = [count(dig(row, "statistics", "token_count")) or 0 for row in rows]
    given = count(dig(body, "usageMetadata", "promptTokenCount")) or sum(counts)
    tokens = Tokens(input=given, output=0) if given else None
    return Reply(vectors=vectors([row.get("values") for row in rows]), tokens=tokens)


def _write_item(item: Object) -> Object:
    return {
        "role": "model" if item["role"] == "assistant" else item["role"],
        "parts": [{"text": item["content"]}],
    }


def _embeddings_format(name: str, history: str, routes: tuple[Route, ...]) -> Format:
    return Format(
        name=name,
        operation="embeddings",
        provider=PROVIDER,
        routes=routes,
        history=history,
        read_item=read_embedding_request,
        read_body=read_embeddings,
    )


GEMINI = Format(
    name="gemini.generate_content",
    provider=PROVIDER,
    providers=(
        Provider(PROVIDER, ("generativelanguage.googleapis.com",)),
        Provider(VERTEX, word="vertex", price_list="google"),
    ),
    routes=_routes("(?:g|streamG)enerateContent", "contents"),
    history="contents",
    read_item=read_message,
    instructions=("systemInstruction", "system_instruction"),
    read_instructions=read_parts,
    read_tools=read_tools,
    settings={
        f"{within}.{spelling}": name
        for within in ("generationConfig", "generation_config")
        for key, name in _SETTINGS.items()
        for spelling in (key, _snake(key))
    },
    tool_choice=("toolConfig", "functionCallingConfig"),
    held_keys=("cachedContent",),
    read_body=read_reply,
    reply_key="candidates",
    read_charges=read_charges,
    write_reply=write_reply,
    assemble=assemble,
    piece_keys=("text",),
    counter_keys=("candidatesTokenCount", "totalTokenCount", "thoughtsTokenCount"),
    write_stream=write_stream,
    as_stream=as_stream,
    services=(SERVICE, VERTEX_SERVICE, VERTEX_EXPRESS),
    item_problem=lambda item: None if "parts" in item else item_problem(item),
    write_item=_write_item,
    write_instructions=lambda text: {"parts": [{"text": text}]},
)
EMBEDDINGS = (
    _embeddings_format("gemini.embeddings", "content", _routes("embedContent", "content")),
    _embeddings_format("gemini.batch_embeddings", "requests", _routes("batchEmbedContents", "requests")),
    _embeddings_format(
        "vertex.embeddings",
        "instances",
        (Route("/models/([^/]*embedding[^/]*):predict", ("instances",), VERTEX),),
    ),
)
