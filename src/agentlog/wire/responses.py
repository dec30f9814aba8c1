"""OpenAI's Responses."""

from __future__ import annotations

from agentlog.wire import provider_tools
from agentlog.wire.content_blocks import media, read_content, tool_call, tool_result
from agentlog.wire.conversation import Message, Other, Reply, Tokens, ToolCall
from agentlog.wire.loose import Object, count, mapping, objects, string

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
        return Message("tool", [tool_result(item.get("call_id") or item.get("id"), item.get("output"))])
    if kind.endswith("_call") and "call_id" in item:
        given: object = next(
            (item[key] for key in ("arguments", "input", "action", "operation") if key in item), {}
        )
        name = item.get("name") or kind.removesuffix("_call")
        return Message("assistant", [tool_call(item["call_id"], name, given)])
    if kind == "image_generation_call" and item.get("result"):
        return Message("assistant", [media("image", item["result"], is_inline=True)])
    return Message("assistant", [Other(kind)])


def read_reply(body: Object) -> Reply:
    reply = Reply()
    if "output" in body:
        parts = [part for item in objects(body["output"]) for part in read_message(item).parts]
        reply.provider_calls = provider_tools.in_responses(objects(body["output"]))
        asks = any(isinstance(part, ToolCall) for part in parts)
        reply.choices.append(Message("assistant", parts, _finish_reason(body, asks)))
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


def _finish_reason(body: Object, asks_for_tools: bool) -> str | None:
    """Responses has a status instead, which is put in the words of Chat Completions."""
    status = body.get("status")
    if status == "incomplete":
        reason = string(mapping(body.get("incomplete_details")).get("reason")) or "incomplete"
        return "length" if reason == "max_output_tokens" else reason
    if status == "completed":
        return "tool_calls" if asks_for_tools else "stop"
    return "error" if status == "failed" else None
