"""A model call that the program describes itself, in an `llm_call` block."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from contextvars import ContextVar
from typing import Any

import msgspec
from opentelemetry import context, trace

from agentlog import attributes as names
from agentlog.capture import steps
from agentlog.capture.models import pauses
from agentlog.capture.models.model_steps import ModelStep
from agentlog.faults import contained, notice
from agentlog.interrupts import atomic
from agentlog.values import capture, plain
from agentlog.wire.formats import FORMATS, GEN_AI
from agentlog.wire.gen_ai import text_message
from agentlog.wire.loose import Object, as_text, mapping, objects, whole_number

MAX_BYTES = 32_000_000
CANNOT_WAIT = (
    "pausing `with llm_call` would block the event loop, so only SDK calls inside it pause;"
    " write `async with llm_call`"
)

_entered: ContextVar[None] = ContextVar("agentlog_declared_call")


class DeclaredCall:
    """`prompt` is a text, a message or a list of them; anything else is kept as its JSON."""

    def __init__(self, model: object, prompt: object) -> None:
        self._model = ModelStep(GEN_AI, model)
        with contained("recording a prompt"):
            body = {"model": self._model.step.start.name, "messages": _messages(_data(prompt))}
            self._model.sent(msgspec.json.encode(body))

    @atomic
    def __enter__(self) -> None:
        self._outer_span = trace.get_current_span()
        self._tokens = _entered.set(None), context.attach(self._model.step.context)

    @atomic
    def __exit__(self, *_: object) -> None:
        # The collector or another task may close a generator, in a context that was never ours.
        with suppress(ValueError):
            if not steps.is_displaced(self._model.step):
                _entered.reset(self._tokens[0])
                context.detach(self._tokens[1])
                return
        self._model.step.left_behind_under = self._outer_span

    def hold(self) -> None:
        if pauses.is_asked():
            from agentlog.capture.models import held_calls

            if held_calls.is_on_event_loop():
                notice(CANNOT_WAIT)
            else:
                held_calls.hold(self._model)

    async def async_hold(self) -> None:
        if pauses.is_asked():
            from agentlog.capture.models import held_calls

            await held_calls.async_hold(self._model)

    def finish(self, filled: Mapping[str, Any], error: BaseException | None) -> None:
        with contained("recording the end of a model call"):
            end = self._model.ending(error)
            if GEN_AI.operation in self._model.step.model_calls_inside:
                # The call was seen inside the block and counts there; the block only groups it.
                end.tag = "span"
                if "response" in filled:
                    end.result = capture(filled["response"])
                self._model.step.finish(end, {names.TAG: end.tag, names.OPERATION: "invoke_workflow"})
                return
            end.fields = {**(end.fields or {}), "block": True}
            usage = {
                "input_tokens": whole_number(filled.get("tokens_in")),
                "output_tokens": whole_number(filled.get("tokens_out")),
            }
            body = {"messages": _answers(_data(filled.get("response"))), "usage": usage}
            self._model.finish(end, self._model.read(body))


def _data(value: object) -> Any:
    """Plain data, by way of a snapshot, so that none of the value's own code runs."""
    if value is None:
        return None
    if type(value) is str:
        return value.encode(errors="backslashreplace").decode()
    kept = capture(value, max_bytes=MAX_BYTES)
    data = kept.d if kept.data is None else plain(kept.data)
    return msgspec.json.decode(msgspec.json.encode(data))


def _messages(prompt: Any) -> list[Object]:
    items = [] if prompt is None else prompt if type(prompt) is list else [prompt]
    return [
        _in_parts(item) if "role" in mapping(item) else text_message("user", as_text(item)) for item in items
    ]


def _in_parts(item: Object) -> Object:
    """Text is put in the format's own shape; a richer message is kept as it was given."""
    is_plain = item.keys() == {"role", "content"} and type(item["content"]) is str
    return text_message(item["role"], item["content"]) if is_plain else item


def _answers(response: Any) -> list[Object]:
    """A provider's reply may be given whole as the response."""
    for form in FORMATS.values():
        if form.reply_key in mapping(response) and not {"model", "modelVersion"}.isdisjoint(response):
            choices = form.read_body(response).choices
            return objects(msgspec.to_builtins(choices)) or [text_message("assistant", as_text(response))]
    return [] if response is None else [text_message("assistant", as_text(response))]
