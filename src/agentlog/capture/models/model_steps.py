"""One model call as a step, whether it was seen on the wire or reported by the program or a framework."""

from __future__ import annotations

import functools
import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

import msgspec
from msgspec import Raw
from opentelemetry import context
from opentelemetry.context import Context
from opentelemetry.trace import SpanKind

from agentlog import attributes as names
from agentlog import settings
from agentlog.capture import sources, steps
from agentlog.capture.crashes import failure_capture
from agentlog.capture.models import inferred_tools, model_attributes, model_content, provider_steps
from agentlog.capture.state import recorder
from agentlog.capture.state.open_step import SentRequest
from agentlog.capture.texts import kept_message
from agentlog.journal.parts import Redactor
from agentlog.journal.records import Answer, End, Request, Usage
from agentlog.values import content, describe, describe_redacted, redact_text
from agentlog.wire.api import Format
from agentlog.wire.content_blocks import wording
from agentlog.wire.conversation import Media, Reply, ToolCall, parts_of
from agentlog.wire.formats import read_reply, read_request
from agentlog.wire.loose import NOT_JSON, parsed, strict, string

MAX_NAME_CHARS = 200
MAX_MESSAGES_SEARCHED_FOR_MEDIA = 8
PINS = ("seed", "temperature", "top_p", "top_k")

Fields = dict[str, Raw]
"""A request's body, split at its top-level keys."""

_split_object = msgspec.json.Decoder(dict[str, Raw]).decode
_split_array = msgspec.json.Decoder(list[Raw]).decode
_redact_key = functools.lru_cache(256)(redact_text)
_MEDIA_CLUE = re.compile(b"64(?<=base64)").search


class ModelStep:
    """Tell it what was `sent`, then `finish` it. `step.context` makes it current."""

    def __init__(
        self,
        form: Format,
        model: object,
        provider: str | None = None,
        within: Context | None = None,
        at: int | None = None,
        *,
        is_sent_now: bool = False,
    ) -> None:
        """With `is_sent_now`, the start waits for the request, and the two take one write."""
        self.form = form
        self.answer = Answer(format=form.name, provider=provider)
        self._within = context.get_current() if within is None else within
        self._prompt_mark = 0
        self._attributes: dict[str, Any] = {}
        name = redact_text(model)[:MAX_NAME_CHARS] if isinstance(model, str) and model else "unknown"
        attributes = {names.OPERATION: form.operation, names.REQUEST_MODEL: name}
        if provider:
            attributes[names.PROVIDER] = provider
        # The request is not built yet, and may carry results of tools that ran before this step.
        waits = is_sent_now or recorder.state.tool_requests.any_waiting()
        begin = steps.begin_unnumbered if waits else steps.begin
        new = steps.NewStep("llm", name, f"{form.operation} {name}", SpanKind.CLIENT, attributes, at=at)
        self.step = begin(new, self._within)
        self.step.note_model_call(form.operation)
        if form.operation == "chat":
            recorder.state.tool_requests.begin_model_call(self.step.start.span)

    def sent(self, body: bytes | Fields, url: str | None = None) -> None:
        """`body` is a JSON object. A later call, for a retry that was altered, replaces it."""
        step, form, fields = self.step, self.form, body if isinstance(body, dict) else split_fields(body)
        history = _items(fields.get(form.history))
        newest = bytes(history[-1]) if history else b""
        held = (bytes(fields.get(key, b"")) for key in form.held_keys)
        self._prompt_mark = hash((len(history), newest, *held))
        if not step.start.step and form.operation == "chat" and recorder.state.tool_requests.any_waiting():
            inferred_tools.record(form, history, self._prompt_mark, self._within, step.start.at)

        if recorder.state.listeners:
            step.sent = SentRequest(form.name, fields, model_content.request_part)
        redact = model_content.redactor()
        stored_url, server = split_address(url) if url else (None, {})
        start = step.numbered()
        if writer := step.session.writer:
            request = Request(
                span=step.start.span, format=form.name, url=stored_url, via=sources.own_callers()
            )
            named = dict(zip(map(_redact_key, fields), fields.values(), strict=True))
            writer.write_request(request, named, redact, {form.history: history}, start, model_content.screen)

        given = [(key, redact(key, bytes(fields[key]))) for key in form.setting_keys.intersection(fields)]
        pins, chosen = _settings(form, *given)
        self.answer.pins = dict(pins)
        if not step.span.is_recording():
            return
        self._attributes = server | chosen
        if (key := form.tool_choice[0]) in fields and form.forced_choice({key: parsed(bytes(fields[key]))}):
            self._attributes[names.TOOL_FORCED] = True
        if newest:
            message = form.read_message(parsed(redact(form.history, newest)))
            self._attributes[names.INPUT_VALUE] = model_attributes.preview(wording(message.parts))
        recent = history[-MAX_MESSAGES_SEARCHED_FOR_MEDIA:]
        if _MEDIA_CLUE(b"".join(recent)) and not settings.current().shapes_only:
            self._attributes.update(model_attributes.of_media(self._new_media(recent)))
        if settings.current().content_on_spans:
            self._attributes.update(self._whole_prompt(fields, history, redact))

    def replaced(self, body: bytes) -> None:
        """Another request goes in place of the program's, and it may be to another model."""
        if model := model_in(split_fields(body)):
            name = self.step.start.name = redact_text(model)[:MAX_NAME_CHARS]
            self.step.span.update_name(f"{self.form.operation} {name}")
            self.step.span.set_attributes({names.NAME: name, names.REQUEST_MODEL: name})

    def read(self, body: Any) -> Reply:
        """Fills in the answer from the reply: its data, or its text where it had none. Takes `body` over."""
        return read_answer(self.answer, body)

    def finish(self, end: End, reply: Reply) -> None:
        """`end` comes from `self.ending`, and `reply` from `self.read`."""
        end.answer = self.answer
        if reply.provider_calls:
            provider_steps.record(self.step, reply, end.ended)
        if end.status == "error" and end.failure is None and reply.error:
            self.step.report(end, reply.error.type, kept_message(reply.error.message))
        if end.status != "error" and (self.answer.tool_calls or len(reply.choices) > 1):
            asked = parts_of(reply.choices, ToolCall)
            recorder.state.tool_requests.remember(asked, self.step.start.span, self._prompt_mark)
        elif end.status != "error":
            recorder.state.tool_requests.remember_text(reply.text, self.step.start.span)
        if self.step.span.is_recording():
            self._attributes.update(model_attributes.of_answer(self.answer, reply))
            if reply.choices:
                said = wording(reply.choices[0].parts)
                hides = settings.current().shapes_only
                self._attributes[names.OUTPUT_VALUE] = model_attributes.preview(
                    content(said) if hides else said
                )
            if settings.current().content_on_spans:
                self._attributes.update(model_attributes.whole_reply(reply))
        self.step.finish(end, self._attributes)

    def ending(self, error: BaseException | None, at: int | None = None) -> End:
        self.step.take_number()
        return self.step.ending(failure_capture.step_outcome(self.step, error), at)

    def _new_media(self, recent: list[Raw]) -> list[Media]:
        """What was attached since the model last spoke."""
        found: list[Media] = []
        for item in reversed(recent):
            message = self.form.read_message(parsed(bytes(item)))
            if message.role == "assistant":
                break
            found[:0] = [part for part in message.parts if isinstance(part, Media) and part.sha256]
        return [msgspec.structs.replace(each, mime_type=redact_text(each.mime_type or "")) for each in found]

    def _whole_prompt(self, fields: dict[str, Raw], history: list[Raw], redact: Redactor) -> dict[str, Any]:
        redacted: dict[str, Any] = {}
        messages: list[Raw] = []
        for key, raw in fields.items():
            parts = [
                redact(key, bytes(item)) for item in (history if key == self.form.history else _items(raw))
            ]
            if key == self.form.history and self.form.operation == "chat":
                messages = [model_attributes.encoded_message(self.form.name, part) for part in parts]
            else:
                redacted[key] = list(map(parsed, parts)) if _is_array(raw) else parsed(parts[0])
        return model_attributes.whole_prompt(read_request(self.form.name, redacted), messages)


def read_answer(answer: Answer, body: Any) -> Reply:
    """Fills in `answer` from a reply in its format. The result is redacted, but has content in any mode."""
    return fill_answer(answer, None if body is None else model_content.redacted_reply(body))


def fill_answer(answer: Answer, redacted: Any, headers: Mapping[str, str] | None = None) -> Reply:
    """As `read_answer`, for a reply that is redacted already."""
    if redacted is None:
        return Reply()
    answer.body = Raw(model_content.stored_reply(redacted))
    reply = read_reply(answer.format, redacted if type(redacted) is dict else {}, headers)
    answer.id, answer.model, answer.finish = reply.id, reply.model, reply.finish
    if reply.tokens:
        answer.usage = Usage(**msgspec.structs.asdict(reply.tokens))
    if reply.fingerprint:
        answer.pins["fingerprint"] = reply.fingerprint
    if reply.vectors:
        answer.out = {"t": "embeddings", "sh": str(reply.vectors)}
    elif said := reply.text or reply.refusal or (redacted if type(redacted) is str else ""):
        # Parts were redacted one by one, and a secret may lie across two.
        is_one_part = bool(reply.choices) and len(reply.choices[0].parts) == 1
        answer.out = describe_redacted(said) if is_one_part else describe(said)
    answer.tool_calls = [
        {"id": call.id, "name": call.name, "args": describe(call.arguments)} for call in reply.tool_calls
    ]
    return reply


@functools.lru_cache(16)
def _settings(form: Format, *redacted: tuple[str, bytes]) -> tuple[dict[str, Any], dict[str, Any]]:
    """A request's pins and span attributes, which are mostly those of the request before."""
    chosen = form.read_settings({key: parsed(raw) for key, raw in redacted})
    return {name: chosen[name] for name in PINS if name in chosen}, model_attributes.of_settings(chosen)


def model_in(fields: Fields) -> str | None:
    return string(parsed(bytes(fields.get("model", b"null")))) or None


def split_fields(body: bytes) -> Fields:
    """Empty if it is no JSON object."""
    if not body[:64].lstrip().startswith(b"{"):
        return {}
    try:
        return _split_object(body)
    except NOT_JSON:
        try:
            return _split_object(strict(body))
        except NOT_JSON:
            return {}


def _is_array(raw: Raw) -> bool:
    return memoryview(raw)[0] == ord("[")


def _items(raw: Raw | None) -> list[Raw]:
    return [] if raw is None else _split_array(raw) if _is_array(raw) else [raw]


@functools.lru_cache(64)
def split_address(url: str) -> tuple[str, dict[str, Any]]:
    """The URL as it may be stored, and the span's attributes for its server."""
    split = urlsplit(url)
    if settings.current().shapes_only:
        split = split._replace(query="", fragment="")
    stored = redact_text(split._replace(netloc=split.netloc.rpartition("@")[2]).geturl())
    port = split.port or (80 if split.scheme in ("http", "ws") else 443)
    return stored, {names.SERVER_ADDRESS: split.hostname or "", names.SERVER_PORT: port}
