"""From a recorded model call and an edit, to the request that a fork sends. Pure."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import msgspec

from agentlog.journal.reader import JournalError
from agentlog.journal.recording import Step
from agentlog.replay.call_index import MARKER
from agentlog.replay.fork import reported
from agentlog.views.detail import body_of
from agentlog.wire import routes
from agentlog.wire.api import Format
from agentlog.wire.content_blocks import wording
from agentlog.wire.conversation import SYSTEM_ROLES
from agentlog.wire.formats import FORMATS, GEN_AI
from agentlog.wire.loose import Object, mapping, objects, parsed, string
from agentlog.wire.providers import written_for


class ForkError(JournalError):
    """The fork was refused, and nothing was sent."""


@dataclass(frozen=True, slots=True)
class Call:
    form: Format
    body: Object
    url: str | None = None
    """None if the call's HTTP request was not recorded."""
    provider: str | None = None
    caveats: tuple[str, ...] = ()
    """What whoever made the edit might not expect."""
    recorded_model: str = ""
    """For an API that takes the model from the address."""

    @property
    def model(self) -> str:
        return string(self.body.get("model")) or self.recorded_model

    @property
    def content(self) -> bytes:
        return msgspec.json.encode(self.body)


@dataclass(frozen=True, slots=True)
class Edit:
    messages: Sequence[Any] | None = None
    fields: Mapping[str, Any] = field(default_factory=dict)
    """Keys of the request as it was recorded, to be replaced."""
    settings: Mapping[str, Any] = field(default_factory=dict)
    """Keys of the request as it is sent. Dots go into objects, and None removes a key."""
    keeps_system: bool = False
    """A first `system` message adds to the system prompt, and does not replace it."""


def recorded_call(step: Step) -> Call:
    body = mapping(parsed(body_of(step, "request")))
    assert step.request is not None
    form = FORMATS.get(step.request.format)
    if form is None or form.operation == "embeddings":
        raise ForkError(f"step {step.number} is an {step.request.format} call, which has no reply to fork")
    if form is GEN_AI:
        body = {"model": step.name} | body
    provider = step.answer.provider if step.answer else None
    return Call(form, body, step.request.url, provider, recorded_model=step.name)


def edited(call: Call, edit: Edit) -> Call:
    """In a format that can be sent. Whatever the edit does not name stays as it was."""
    history, body, caveats = call.form.history, {**call.body, **edit.fields}, []
    if edit.fields and (left_out := [key for key in call.body if key not in (history, *edit.fields)]):
        caveats.append(f"kept as recorded: {', '.join(left_out)} (--set NAME=null removes one)")
    if edit.messages is not None:
        body = _with_messages(call.form, body, list(edit.messages), edit.keeps_system)
    form = call.form
    if form is GEN_AI:
        form = written_for(call.provider, string(edit.settings.get("model") or body["model"]))
        try:
            body = reported.written_as(form, body)
        except reported.Unwritable as error:
            raise ForkError(f"this call cannot be resent: {error}; give --messages that can") from None
        caveats.append(f"the call's HTTP request was not recorded; it was rebuilt as {form.name}")
    for path, value in edit.settings.items():
        body = _with(body, path.split("."), value)
    for key, reason in form.unrepeatable.items():
        if body.get(key):
            raise ForkError(f"this call {reason}; --set {key}=null sends it without")
    for key in filter(body.get, form.held_keys):
        caveats.append(f"the provider holds the earlier messages ({key}); they are not edited")
    new = replace(call, form=form, body=body, caveats=tuple(caveats))
    if call.url and new.model != call.model and (url := routes.with_model(call.url, new.model)) != call.url:
        kept = {key: value for key, value in body.items() if key != "model" or key in call.body}
        new = replace(new, url=url, body=kept, recorded_model=new.model)
    return new


def over_http(call: Call) -> Call:
    """A call that went over a WebSocket is resent as a plain request."""
    if not (call.url and call.url.startswith("ws") and call.form.socket):
        return call
    body = {key: value for key, value in call.body.items() if key not in call.form.socket.own_keys}
    return replace(call, url="http" + call.url.removeprefix("ws"), body=body)


def _with(data: Object, path: list[str], value: Any) -> Object:
    key, *rest = path
    if rest and type(data.get(key) or {}) is not dict:
        raise ForkError(f'cannot set "{rest[0]}" in "{key}", which is not an object')
    if value is None and (not rest or key not in data):
        return {name: item for name, item in data.items() if name != key}
    return {**data, key: _with(mapping(data.get(key)), rest, value) if rest else value}


def _with_messages(form: Format, body: Object, items: list[Any], keeps_system: bool) -> Object:
    """People write `{"role", "content"}`, with the system prompt first, whatever the format's own way is."""

    def words(some: list[Any]) -> str:
        return "\n".join(wording(GEN_AI.read_message(item).parts) for item in some)

    write = form.write_instructions or (str if form.instructions and not form.takes_messages else None)
    if write:
        key = next(filter(body.__contains__, form.instructions), form.instructions[0])
        # One that the program itself sent among the messages stays there.
        recorded = objects(body.get(form.history))
        added = [item for item in items if mapping(item).get("role") in SYSTEM_ROLES and item not in recorded]
        if added:
            kept = body.get(key) if keeps_system or items[0] is not added[0] else None
            body = {**body, key: _instructions(form, write, kept, words(added))}
            items = [item for item in items if item not in added]
    if not form.takes_messages:
        return {**body, form.history: words(items)}
    if form.write_item:
        items = [
            form.write_item(item) if type(mapping(item).get("content")) is str else item for item in items
        ]
    return {**body, form.history: items}


def _instructions(form: Format, write: Callable[[str], Any], kept: Any, text: str) -> Any:
    """Blocks stay as they are, since they may be marked for caching."""
    if kept and type(kept) is list:
        written = write(text)
        return [*kept, *(written if type(written) is list else [{"type": "text", "text": text}])]
    return write(f"{wording(form.read_instructions(kept))}\n\n{text}" if kept else text)


def redaction_caveats(body: Object) -> list[str]:
    if not (markers := MARKER.findall(msgspec.json.encode(body).decode())):
        return []
    return [
        f"the request holds redacted text ({len(markers)} in all), and the model sees a marker"
        f" such as {markers[0]} in its place"
    ]
