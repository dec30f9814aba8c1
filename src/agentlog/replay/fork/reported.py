"""Writes a call that is known only in gen_ai form in a format that can be sent. Pure."""

from __future__ import annotations

from agentlog.wire.api import Format
from agentlog.wire.content_blocks import wording
from agentlog.wire.conversation import ROLES, Reasoning, Refusal, Text, ToolCall, ToolResult
from agentlog.wire.formats import GEN_AI, read_request
from agentlog.wire.loose import Object


class Unwritable(Exception):
    pass


def written_as(form: Format, body: Object) -> Object:
    prompt = read_request(GEN_AI.name, body)
    if not any(message.parts for message in prompt.messages):
        raise Unwritable("its messages were not recorded")
    for message in prompt.messages:
        message.role = ROLES.get(message.role, message.role)
        for part in message.parts:
            if not isinstance(part, Text | Refusal | Reasoning | ToolCall | ToolResult):
                raise Unwritable(f"{wording([part])} in its messages has no form in {form.name}")
    assert form.write_request is not None
    return form.write_request(prompt)
