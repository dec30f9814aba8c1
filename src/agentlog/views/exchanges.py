"""What was said in a model call. The readers of requests and replies load only once there is one to read."""

from __future__ import annotations

import json
import re
from dataclasses import replace
from typing import TYPE_CHECKING

from msgspec import structs

from agentlog.journal.recording import Step

if TYPE_CHECKING:
    from agentlog.wire import Reply

_NEWEST_MESSAGES = 8


def reply(step: Step) -> Reply | None:
    if step.answer is None:
        return None
    from agentlog.wire import read_reply

    return read_reply(step.answer.format, step.answer.body)


def reply_text(step: Step) -> str:
    """Whole where the reply was stored; else the start that its descriptor holds."""
    said = reply(step)
    described = (step.answer.out or {}).get("v") if step.answer else None
    return (said.text if said else "") or (described if type(described) is str else "")


def new_input(step: Step) -> list[str]:
    """The messages that the model was given since it last spoke; in a first turn, the system prompt too."""
    request = step.request
    if request is None:
        return []
    from agentlog.wire import read_request, wording

    # A history may be long, and only its end is wanted.
    ends = {
        key: [(last, min(length, _NEWEST_MESSAGES)) for last, length in runs[-_NEWEST_MESSAGES:]]
        for key, runs in request.lists.items()
    }
    body = replace(step, request=structs.replace(request, lists=ends)).request_body()
    asked = read_request(request.format, body or b"")
    texts: list[str] = []
    for message in reversed(asked.messages[-_NEWEST_MESSAGES:]):
        if message.role == "assistant" and texts:
            break
        texts.append(wording(message.parts))
    else:
        texts.append(wording(asked.instructions))
    return [text for text in reversed(texts) if text]


def was_shown(step: Step, data: str | float) -> bool:
    """Whether the request holds this text or number, however it was escaped."""
    body = step.request_body() or b""
    if not isinstance(data, str):
        return bool(
            re.search(rb"(?<![\d.])%s(?!\d)" % re.escape(repr(data).removesuffix(".0").encode()), body)
        )
    return any(
        json.dumps(data, ensure_ascii=flag)[1:-1].encode(errors="replace") in body for flag in (True, False)
    )
