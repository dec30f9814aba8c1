"""OpenAI's Responses, over HTTP or a WebSocket."""

from __future__ import annotations

from collections.abc import Iterator

from agentlog.wire import chat, provider_tools, stream_frames
from agentlog.wire.api import USUAL_SETTINGS, Charge, Cut, Format, Route, Socket, item_problem
from agentlog.wire.content_blocks import media, read_content, tool_call, tool_result
from agentlog.wire.conversation import QUEUED, Message, Other, Prompt, ProviderCall, Reply, Tokens, ToolCall
from agentlog.wire.loose import Object, as_text, count, dig, mapping, objects, string

TERMINAL = ("response.completed", "response.incomplete", "response.failed")

# For each kind of delta: the item's list of blocks that it adds to, if any, the block's type, and the field.
DELTAS = {
    "response.output_text.delta": ("content", "output_text", "text"),
    "response.refusal.delta": ("content", "refusal", "refusal"),
    "response.reasoning_text.delta": ("content", "reasoning_text", "text"),
    "response.reasoning_summary_text.delta": ("summary", "summary_text", "text"),
    "response.function_call_arguments.delta": ("", "", "arguments"),
    "response.custom_tool_call_input.delta": ("", "", "input"),
}

# Items that hold both a call and its outcome: the keys of the arguments and the result.
_ITEMS = {
    "mcp_call": ("arguments", "output"),
    "web_search_call": ("action", "results"),
    "file_search_call": ("queries", "results"),
    "code_interpreter_call": ("code", "outputs"),
    "image_generation_call": ("revised_prompt", ""),
}


def read_message(item: Object) -> Message:
    kind = string(item.get("type")) or "message"
    if kind == "message":
        return Message(string(item.get("role")) or "user", read_content(item.get("content")))
    if kind == "reasoning":
        return Message("assistant", read_content(item.get("summary")) + read_content(item.get("content")))
    if item.get("execution") == "server":
        return Message("assistant", [Other(kind)])  # The program owes no result for it.
    if kind == "tool_search_output":
        return Message("tool", [tool_result(item.get("call_id"), item.get("tools"))])
    if kind.endswith("_call_output"):
        output = (
            item.get("status") if item.get("output") is None else item["output"]
        )  # A patch may have none.
        return Message("tool", [tool_result(item.get("call_id") or item.get("id"), output)])
    if kind.endswith("_call") and "call_id" in item:
        given: object = next(
            (item[key] for key in ("arguments", "input", "action", "operation") if item.get(key) is not None),
            {},
        )
        if item.get("actions"):
            given = {key: item[key] for key in ("action", "actions") if item.get(key)}
        name = item.get("name") or kind.removesuffix("_call")
        return Message("assistant", [tool_call(item["call_id"], name, given)])
    if kind == "image_generation_call" and item.get("result"):
        return Message("assistant", [media("image", item["result"], is_inline=True)])
    return Message("assistant", [Other(kind)])


def read_more(body: Object, prompt: Prompt) -> None:
    held = body.get("previous_response_id") or body.get("conversation")
    prompt.continues = string(mapping(held).get("id") or held) or None


def read_reply(body: Object) -> Reply:
    reply = Reply()
    if "output" in body:
        items = objects(body["output"])
        shells = {string(one.get("call_id")): one for one in items if one.get("type") == "shell_call_output"}
        own = (item for item in items if not shells or string(item.get("call_id")) not in shells)
        parts = [part for item in own for part in read_message(item).parts]
        reply.provider_calls = _provider_calls(items, shells)
        asks = any(isinstance(part, ToolCall) for part in parts)
        reason = _finish_reason(body, asks)
        if reason == QUEUED and not parts:
            parts = [Other(QUEUED)]
        reply.choices.append(Message("assistant", parts, reason))
    if usage := mapping(body.get("usage")):
        details = mapping(usage.get("input_tokens_details"))
        reply.tokens = Tokens(
            input=count(usage.get("input_tokens")),
            output=count(usage.get("output_tokens")),
            cache_read=count(details.get("cached_tokens")),
            cache_write=count(details.get("cache_write_tokens")),
            reasoning=count(mapping(usage.get("output_tokens_details")).get("reasoning_tokens")),
        )
    return reply


def _finish_reason(body: Object, asks_for_tools: bool) -> str | None:
    """Responses has a status instead, which is put in the words of Chat Completions."""
    status = body.get("status")
    if status == "incomplete":
        reason = string(mapping(body.get("incomplete_details")).get("reason")) or "incomplete"
        return "length" if reason == "max_output_tokens" else reason
    if status == "completed":
        return "tool_calls" if asks_for_tools else "stop"
    if status == "queued" or (status == "in_progress" and body.get("background") and not body.get("output")):
        return QUEUED
    return "error" if status == "failed" else None


def _hosted_shell(item: Object, output: Object) -> ProviderCall:
    """A call whose output is in the same reply ran in the provider's container."""
    runs = objects(output.get("output"))
    result: Object = {key: "".join(string(run.get(key)) for run in runs) for key in ("stdout", "stderr")}
    result["exit_code"] = next(filter(None, (dig(run, "outcome", "exit_code") for run in runs)), 0)
    has_timed_out = any(dig(run, "outcome", "type") == "timeout" for run in runs)
    call = tool_call(item.get("call_id"), "shell", item.get("action") or {})
    return ProviderCall(call, None if has_timed_out else result, "timed out" if has_timed_out else None)


def _provider_calls(items: list[Object], shells: dict[str, Object]) -> list[ProviderCall]:
    found = []
    for item in items:
        kind, error = string(item.get("type")), item.get("error")
        has_failed = bool(error) or item.get("status") == "failed"
        if kind == "mcp_list_tools" and has_failed:
            call = tool_call(item.get("id"), kind, {"server": item.get("server_label")})
            found.append(ProviderCall(call, error=provider_tools.reason(error)))
        elif kind == "shell_call" and (ran := shells.get(string(item.get("call_id")))):
            found.append(_hosted_shell(item, ran))
        elif kind in _ITEMS and (has_failed or item.get("status") in (None, "completed")):
            given, output = _ITEMS[kind]
            arguments = item.get(given) if given in ("arguments", "action") else {given: item.get(given)}
            call = tool_call(item.get("id"), item.get("name") or kind.removesuffix("_call"), arguments or {})
            found.append(
                ProviderCall(
                    call,
                    provider_tools.result(item.get(output)),
                    provider_tools.reason(error) if has_failed else None,
                )
            )
    return found


def read_charges(body: Object) -> list[Charge]:
    items = objects(body.get("output"))
    kinds = [item.get("type") for item in items if dig(item, "action", "type") in (None, "search")]
    fees = {
        "web_searches": kinds.count("web_search_call"),
        "storage_searches": kinds.count("file_search_call"),
        "code_executions": kinds.count("code_interpreter_call"),
    }
    return [Charge(fees=fees, terms=chat.tier_of(body))]


def assemble(events: list[Object]) -> tuple[Object, bool]:
    last = mapping(events[-1].get("response"))
    if events[-1].get("type") in TERMINAL and last.get("output"):
        return last, True
    body: Object = {}
    items: dict[int, Object] = {}
    pieces: dict[tuple[int, str], list[str]] = {}
    for event in events:
        kind, index = string(event.get("type")), count(event.get("output_index")) or 0
        if kind in DELTAS:
            pieces.setdefault((index, kind), []).append(string(event.get("delta")))
        elif kind.startswith("response.output_item."):
            items[index] = mapping(event.get("item"))
            pieces = {key: texts for key, texts in pieces.items() if key[0] != index}
        elif kind == "error" or event.get("error"):
            body["error"] = event.get("error") or {"type": event.get("code"), "message": event.get("message")}
        else:
            body.update(mapping(event.get("response")))
    for (index, kind), texts in pieces.items():
        blocks, block_type, field = DELTAS[kind]
        item = items.setdefault(index, {"type": "message", "role": "assistant"})
        if blocks:
            item[blocks] = [*objects(item.get(blocks)), {"type": block_type, field: "".join(texts)}]
        else:
            item[field] = "".join(texts)
    body["output"] = body.get("output") or [item for _, item in sorted(items.items())]
    return body, any(event.get("type") in TERMINAL for event in events)


def write_reply(reply: Reply) -> Object:
    text = {"type": "output_text", "text": reply.text, "annotations": []}
    said: Object = {"type": "message", "id": f"msg_{reply.id}", "role": "assistant", "content": [text]}
    calls: list[Object] = [
        {"type": "function_call", "id": f"fc_{call.id}", "call_id": call.id, "name": call.name}
        | {"arguments": as_text(call.arguments)}
        for call in reply.tool_calls
    ]
    read, written = reply.counts
    return {
        "id": reply.id,
        "object": "response",
        "created_at": 0,
        "model": reply.model,
        "status": "incomplete" if reply.is_cut else "completed",
        "incomplete_details": {"reason": "max_output_tokens"} if reply.is_cut else None,
        "output": [{**item, "status": "completed"} for item in (*[said] * bool(reply.text), *calls)],
        "parallel_tool_calls": True,
        "tool_choice": "auto",
        "tools": [],
        "usage": {
            "input_tokens": read,
            "input_tokens_details": {"cached_tokens": 0},
            "output_tokens": written,
            "output_tokens_details": {"reasoning_tokens": 0},
            "total_tokens": read + written,
        },
    }


def write_stream(body: Object, cut: Cut, is_whole: bool, has_raised: bool) -> Iterator[str]:
    has_failed = body.get("status") == "failed"
    error = None if has_failed else body.pop("error", None)
    events = list(_events(body, cut, is_whole or has_failed)) if body else []
    if error and has_raised:
        events.append({"type": "error", "error": error})
    elif error:  # The SDK hands this flat kind to the program.
        events.append({"type": "error", "code": dig(error, "type"), "message": dig(error, "message")})
    return (stream_frames.event(each, each["type"]) for each in events)


def _events(body: Object, cut: Cut, is_whole: bool) -> Iterator[Object]:
    opening: Object = {**body, "status": "in_progress", "output": [], "usage": None}
    events: list[Object] = [
        {"type": f"response.{kind}", "response": opening} for kind in ("created", "in_progress")
    ]
    items = objects(body.get("output"))
    for index, item in enumerate(items):
        inner = list(_item_events(item, cut))
        while not is_whole and item is items[-1] and inner[-1]["type"].endswith(".done"):
            inner.pop()
        events += [{**event, "output_index": index} for event in inner]
    if is_whole:
        kind = f"response.{body.get('status')}"
        events.append({"type": kind if kind in TERMINAL else TERMINAL[0], "response": body})
    return ({**event, "sequence_number": number} for number, event in enumerate(events))


def _item_events(item: Object, cut: Cut) -> Iterator[Object]:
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


def _item_problem(item: Object) -> str | None:
    return None if "role" not in item and item.keys() & {"type", "id"} else item_problem(item)


RESPONSES = Format(
    name="openai.responses",
    provider="openai",
    routes=(
        Route("/responses", ("model", "input|prompt|previous_response_id|conversation")),
        Route("/v1/responses", ("input|prompt",)),
        Route("/responses/compact", ("model",)),
    ),
    socket=Socket(
        is_request=lambda message: message.get("type") == "response.create",
        begins_reply=lambda message: message.get("type") == "response.created",
        ends_reply=lambda message: message.get("type") in (*TERMINAL, "error"),
        lane="stream_id",
        own_keys=("type", "stream_id"),
    ),
    history="input",
    read_item=read_message,
    instructions=("instructions",),
    settings=USUAL_SETTINGS
    | {
        "max_output_tokens": "max_tokens",
        "text.format.type": "output_type",
        "reasoning.effort": "reasoning.level",
    },
    held_keys=("previous_response_id",),
    read_more=read_more,
    read_body=read_reply,
    reply_key="output",
    read_charges=read_charges,
    assemble=assemble,
    piece_keys=("delta",),
    counter_keys=("sequence_number", "obfuscation"),
    write_stream=write_stream,
    write_reply=write_reply,
    services=(chat.OPENAI, chat.AZURE, chat.GROQ),
    item_problem=_item_problem,
    takes_text=True,
    unrepeatable={
        "conversation": "belongs to a conversation that the provider holds, which a fork would add to",
        "background": "ran in the background, so its reply would not come back",
    },
)
