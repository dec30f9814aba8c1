"""Turns of the scripted model that several sets of bugs use."""

import json
from collections.abc import Callable
from typing import Any

from tests.model_server import Verbatim


def by_request(text: str, with_it: object, without_it: object) -> Callable[[Any], object]:
    """A turn that depends on whether the request holds a text, so that a mended program gets further."""

    def turn(request: Any) -> object:
        chosen = with_it if text.encode() in request.body else without_it
        return chosen(request) if callable(chosen) else chosen

    return turn


def raw_reply(model: str, message: dict[str, object], finish_reason: str, **head: object) -> Verbatim:
    """A chat completion in a form that `Say` does not give."""
    choice = {"index": 0, "message": {"role": "assistant", **message}, "finish_reason": finish_reason}
    reply = {"id": "c1", "object": "chat.completion", "created": 1, "model": model, **head}
    return Verbatim(json.dumps({**reply, "choices": [choice]}))


def unanswered_calls(request: Any) -> set[str]:
    """The ids of the history's tool calls that have no result."""
    messages = request.json["messages"]
    asked = {each["id"] for message in messages for each in message.get("tool_calls", [])}
    return asked - {message.get("tool_call_id") for message in messages}
