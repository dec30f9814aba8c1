"""Anthropic's Messages."""

from __future__ import annotations

from agentlog.wire import provider_tools
from agentlog.wire.content_blocks import read_content
from agentlog.wire.conversation import Message, Refusal, Reply, Tokens
from agentlog.wire.loose import Object, count, mapping, objects, parsed, string


def read_message(item: Object) -> Message:
    return Message(string(item.get("role")) or "user", read_content(item.get("content")))


def read_reply(body: Object) -> Reply:
    reply = Reply()
    if "content" in body:
        reason = string(body.get("stop_reason")) or None
        parts = read_content(body["content"])
        if reason == "refusal":
            parts.append(Refusal(string(mapping(body.get("stop_details")).get("explanation")) or "refused"))
        reply.choices.append(Message("assistant", parts, reason))
        reply.provider_calls = provider_tools.in_messages(objects(body["content"]))
    if usage := mapping(body.get("usage")):
        fresh = count(usage.get("input_tokens"))
        read = count(usage.get("cache_read_input_tokens"))
        written = count(usage.get("cache_creation_input_tokens"))
        reply.tokens = Tokens(
            input=None if fresh is None else fresh + (read or 0) + (written or 0),
            output=count(usage.get("output_tokens")),
            cache_read=read,
            cache_write=written,
            reasoning=count(mapping(usage.get("output_tokens_details")).get("thinking_tokens")),
        )
    return reply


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
