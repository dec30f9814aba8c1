"""The format of model calls that were reported to us, not seen: messages as the gen_ai conventions have them.

A request is `{"model", "system_instructions", "messages", "tools"}` and any settings, such as "temperature".
A reply is `{"id", "model", "messages", "usage"}`, where usage has each field of `Tokens` plus "_tokens".
A message is `{"role", "parts"}`; one in the shape of Chat Completions is understood too.
"""

from __future__ import annotations

from agentlog.wire import chat, messages, responses
from agentlog.wire.api import Format
from agentlog.wire.content_blocks import read_content
from agentlog.wire.conversation import Message, Reply, Tokens
from agentlog.wire.loose import Object, count, mapping, objects, string


def read_message(item: Object) -> Message:
    if "parts" in item:
        message = Message(string(item.get("role")) or "user", read_content(item["parts"]))
    else:
        message = chat.read_message(item)
    message.finish_reason = string(item.get("finish_reason")) or None
    return message


def read_reply(body: Object) -> Reply:
    usage = mapping(body.get("usage"))
    counts = {field: count(usage.get(f"{field}_tokens")) for field in Tokens.__struct_fields__}
    return Reply(
        choices=[read_message(item) for item in objects(body.get("messages"))],
        tokens=Tokens(**counts) if any(value is not None for value in counts.values()) else None,
    )


def text_message(role: str, text: str) -> Object:
    return {"role": role, "parts": [{"type": "text", "content": text}]}


GEN_AI = Format(
    name="gen_ai",
    history="messages",
    read_item=read_message,
    instructions=("system", "instructions", "system_instructions"),
    settings={**chat.SETTINGS, **responses.RESPONSES.settings, **messages.MESSAGES.settings},
    read_body=read_reply,
)
