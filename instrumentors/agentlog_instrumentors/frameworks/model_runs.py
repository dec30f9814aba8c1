"""A framework's call to a model, which becomes a step only if nothing beneath it recorded the call."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import msgspec
import wrapt
from opentelemetry import trace

from agentlog.capture import sessions, steps
from agentlog.capture.models.model_steps import ModelStep
from agentlog.capture.state.open_step import OpenStep
from agentlog.journal.records import Start
from agentlog.originals import time_ns
from agentlog.values import capture, plain
from agentlog.wire.formats import GEN_AI
from agentlog.wire.loose import Object
from agentlog_instrumentors.frameworks.runs import Run

MAX_BYTES = 32_000_000

_NO_STEP = Start(step=0, tag="span", name="", trace="", span=None, at=0)  # type: ignore[arg-type]


class _SameSpan(wrapt.ObjectProxy):  # type: ignore[misc, type-arg, unused-ignore]
    """The current span, with a step of its own bound to it."""

    _agentlog_step = None


class ModelRun(Run):
    """`request` gives the request in the gen_ai format. It is called only if that is needed."""

    def __init__(
        self, parent: Run | None, model: object, provider: str | None, request: Callable[[], Object]
    ) -> None:
        super().__init__(parent)
        self._model, self._provider, self._request = model, provider, request
        self._within, self._at = self.context, time_ns()
        # It stands in for the step around it, and is never written. Model steps tell it that they ran.
        around = steps.current(self._within)
        self._witness = OpenStep(sessions.current(), around.start if around else _NO_STEP, around)
        span: Any = _SameSpan(trace.get_current_span(self._within))
        steps.bind(span, self._witness)
        self.context = trace.set_span_in_context(span, self._within)

    def answer(self, reply: Callable[[], Object] | None, error: BaseException | None = None) -> None:
        self.leave()
        if not {"chat", "text_completion"}.isdisjoint(self._witness.model_calls_inside):
            return
        model = ModelStep(GEN_AI, self._model, self._provider, self._within, self._at)
        model.sent(_json({"model": model.step.start.name, **self._request()}))
        end = model.ending(error)
        model.finish(end, model.read(msgspec.json.decode(_json(reply())) if reply else None))


def _json(data: Object) -> bytes:
    try:
        return msgspec.json.encode(data, enc_hook=_snapshot)
    except (TypeError, UnicodeError):
        return msgspec.json.encode(_snapshot(data))


def _snapshot(value: object) -> object:
    kept = capture(value, max_bytes=MAX_BYTES)
    return kept.d if kept.data is None else plain(kept.data)
