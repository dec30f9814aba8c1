"""What was said in a model call. The readers of requests and replies load only once there is one to read."""

from __future__ import annotations

from typing import TYPE_CHECKING

from agentlog.journal.recording import Step

if TYPE_CHECKING:
    from agentlog.wire import Prompt, Reply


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


def prompt(step: Step) -> Prompt | None:
    body = step.request_body()
    if body is None or step.request is None:
        return None
    from agentlog.wire import read_request

    return read_request(step.request.format, body)


def new_input(step: Step) -> str:
    """What the model was told since it last spoke; in a first turn, the system prompt too."""
    asked = prompt(step)
    if asked is None:
        return ""
    from agentlog.wire import wording

    texts: list[str] = []
    for message in reversed(asked.messages):
        if message.role == "assistant" and texts:
            break
        texts.append(wording(message.parts))
    else:
        texts.append(wording(asked.instructions))
    return "\n".join(filter(None, reversed(texts)))
