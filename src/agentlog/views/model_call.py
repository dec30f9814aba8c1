"""A model call in the same terms for every format: its request, its reply, and what was new in it."""

from __future__ import annotations

from collections.abc import Iterator
from difflib import unified_diff
from itertools import takewhile
from typing import Any

import msgspec

from agentlog.analysis.comparison.contents import Said
from agentlog.analysis.conversations import Conversations
from agentlog.journal.recording import Recording, Step
from agentlog.views.comparison.changes import changed_messages
from agentlog.views.context.step_lines import reference
from agentlog.views.listing import Row
from agentlog.wire.api import Format
from agentlog.wire.content_blocks import wording
from agentlog.wire.conversation import SYSTEM_ROLES, Message, Prompt
from agentlog.wire.formats import FORMATS, GEN_AI
from agentlog.wire.loose import mapping, parsed


def model_call(step: Step, recording: Recording) -> Row:
    """Has `request`, `reply` and `changes`, each where the record holds it."""
    talks = Conversations(recording.steps)
    found: Row = {}
    if step.request_body() is not None:
        prompt = talks.prompt(step)
        found["request"] = {
            "model": prompt.model or step.name,
            "system": prompt.system or None,
            "messages": msgspec.to_builtins(prompt.messages),
            "tools": msgspec.to_builtins(prompt.tools),
            "settings": _settings(step),
        }
    if choices := talks.reply(step).choices:
        found["reply"] = msgspec.to_builtins(choices)
    if earlier := talks.before(step):
        old, new = talks.prompt(earlier), talks.prompt(step)
        changes: Row = {
            "system": _text_change(_system_prompt(old), _system_prompt(new)),
            "messages": list(_message_changes(old, new)),
            "tools": _tool_changes(old, new),
            "settings": _changed(
                _settings(earlier) | {"model": old.model}, _settings(step) | {"model": new.model}
            ),
        }
        found["changes"] = {"since": reference(earlier, recording.session)}
        found["changes"] |= {key: change for key, change in changes.items() if change}
    return found


def editable(step: Step) -> Row:
    """In the API's own form: the `messages`, and the `system` prompt if it is kept apart from them."""
    form, body = _sent(step)
    sent = body.get(form.history) or []
    system = next((body[key] for key in form.instructions if key in body), None)
    return {
        "messages": sent if type(sent) is list else [{"role": "user", "content": sent}],
        "system": wording(form.read_instructions(system)) if type(system) is dict else system,
    }


def _sent(step: Step) -> tuple[Format, Row]:
    form = FORMATS.get(step.request.format, GEN_AI) if step.request else GEN_AI
    return form, mapping(parsed(step.request_body() or b""))


def _settings(step: Step) -> Row:
    """All else that the request holds, under the API's own names."""
    form, body = _sent(step)
    shown = ("model", *form.tool_keys, form.history, *form.instructions)
    return {key: item for key, item in body.items() if key not in shown}


def _opening(prompt: Prompt) -> list[Message]:
    """The system messages that come first. A later one, such as a reminder, is a message like any other."""
    return list(takewhile(lambda each: each.role in SYSTEM_ROLES, prompt.messages))


def _system_prompt(prompt: Prompt) -> str:
    return Prompt(instructions=prompt.instructions, messages=_opening(prompt)).system


def _message_changes(old: Prompt, new: Prompt) -> Iterator[Row]:
    """An index counts from 0 in this request; a removed message's, in the earlier one."""
    before = [] if new.continues else _dialogue(old)  # The provider may hold the earlier messages.
    for index, was, now in changed_messages(before, _dialogue(new)):
        said = next(filter(None, (now, was)))
        change = "edited" if was and now else "added" if now else "removed"
        yield {"change": change, "index": index, "role": said.role, "text": said.text} | (
            {"was": was.text} if was and now else {}
        )


def _dialogue(prompt: Prompt) -> list[tuple[int, Said]]:
    said = [Said(message.role, wording(message.parts)) for message in prompt.messages]
    return list(enumerate(said))[len(_opening(prompt)) :]


def _text_change(old: str, new: str) -> Row | None:
    if old == new:
        return None
    lines = list(unified_diff(old.splitlines(), new.splitlines(), n=0, lineterm=""))[2:]
    change = "removed" if not new else "added" if not old else "edited"
    return {"change": change, "diff": [line for line in lines if not line.startswith("@@")]}


def _tool_changes(old: Prompt, new: Prompt) -> list[Row]:
    before, after = ({tool.name: tool for tool in prompt.tools} for prompt in (old, new))
    return [
        {
            "change": "added" if name not in before else "removed" if name not in after else "edited",
            "name": name,
        }
        for name in _changed(before, after)
    ]


def _changed(old: dict[str, Any], new: dict[str, Any]) -> Row:
    return {
        key: {"was": old.get(key), "now": new.get(key)} for key in old | new if old.get(key) != new.get(key)
    }
