"""Adds redacted locals to every span that records an exception."""

from __future__ import annotations

import weakref
from collections.abc import Mapping
from typing import Any

from opentelemetry.context import Context, get_current
from opentelemetry.sdk.trace import Event, ReadableSpan, Span, SpanProcessor
from opentelemetry.trace import Status

from agentlog import attributes as names
from agentlog.capture import otel_private, steps, switch, withheld
from agentlog.capture.crashes import failure_capture, hooks
from agentlog.capture.crashes.control_flow import outcome_of
from agentlog.capture.provider import tracers
from agentlog.capture.state import captured_failure
from agentlog.faults import contained
from agentlog.values import content

OUTCOME_ON_SPAN = "_agentlog_outcome"


class ExceptionSpanProcessor(SpanProcessor):
    """A span processor that adds redacted local variables to each exception recorded on a span.

    Use it when you set up a tracer provider by hand.

    Example:
        from opentelemetry.sdk.trace import TracerProvider

        provider = TracerProvider()
        provider.add_span_processor(agentlog.ExceptionSpanProcessor())
    """

    def __init__(self) -> None:
        self._is_idle = switch.is_forbidden()
        if not self._is_idle:
            hooks.install()

    def on_start(self, span: Span, parent_context: Context | None = None) -> None:
        # Attributes are frozen before a processor sees the end, so locals must go in with the event.
        if self._applies_to(span) and not isinstance(span.record_exception, _Recorder):
            span.record_exception = _Recorder(span)  # type: ignore[method-assign]

    def _on_ending(self, span: Span) -> None:
        if not self._applies_to(span):
            return
        with contained("redacting a span's exceptions"):
            for event in span.events:
                if event.name == names.EXCEPTION_EVENT and names.FAILURE_ID not in (event.attributes or {}):
                    _redact_event(event)
        with contained("redacting a span's status"):
            if description := span.status.description:
                otel_private.replace_status(span, Status(span.status.status_code, content(description)))

    def _applies_to(self, span: Span) -> bool:
        return not self._is_idle and not is_own(span)


def _redact_event(event: Event) -> None:
    found = event.attributes or {}
    texts = (names.EXCEPTION_MESSAGE, names.EXCEPTION_STACKTRACE)
    if not otel_private.replace_attributes(
        event, {key: content(str(found[key])) for key in texts if key in found}
    ):
        otel_private.erase_attributes(event)


def is_own(span: ReadableSpan) -> bool:
    scope = span.instrumentation_scope
    return scope is not None and scope.name == names.SCOPE


class _Recorder:
    """Stands in for one span's `record_exception`. Weak, so that the span is not kept in a cycle."""

    def __init__(self, span: Span) -> None:
        self._span = weakref.ref(span)

    def __call__(
        self, exception: BaseException, attributes: Mapping[str, Any] | None = None, *args: Any, **kwargs: Any
    ) -> None:
        span = self._span()
        if span is None:
            return
        with contained("capturing an exception"):
            if isinstance(exception, BaseException) and span.is_recording():
                attributes = {**(attributes or {}), **_capture_on(span, exception)}
        type(span).record_exception(span, exception, attributes, *args, **kwargs)


def _capture_on(span: Span, exception: BaseException) -> dict[str, str]:
    outcome = outcome_of(exception)
    if outcome != "error":
        setattr(span, OUTCOME_ON_SPAN, outcome)
        return {}
    step = steps.step_for_span(span)
    captured = failure_capture.captured(exception, span_started=step.began if step else span.start_time or 0)
    if step is not None:
        step.note_failure(captured, span.get_span_context())
    if withheld.parts(get_current()) & withheld.CONTENT:
        captured.event = withheld.exception(captured.event)
    event = dict(tracers.fitted(captured.event))
    span.set_attributes(captured_failure.span_attributes(event))
    return event
