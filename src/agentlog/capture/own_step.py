"""A step whose span we made.

Records go to the journal directly, and the span gets a copy. So no sampler, span limit or
processor of the user's can cost the journal a step.
"""

from __future__ import annotations

from typing import Any

from opentelemetry import trace
from opentelemetry.context import Context
from opentelemetry.sdk.trace import ReadableSpan
from opentelemetry.trace import Span, Status, StatusCode

from agentlog import attributes as names
from agentlog import settings
from agentlog.capture import listeners, otel_private, sessions, withheld
from agentlog.capture.provider.tracers import fitted, is_exporting
from agentlog.capture.state import captured_failure, recorder
from agentlog.capture.state.captured_failure import Captured
from agentlog.capture.state.open_step import OpenStep
from agentlog.journal.records import End, Error, Failure, Start, headline
from agentlog.journal.suites import FAILED_IN
from agentlog.originals import time_ns
from agentlog.values import known_mark, redact_known

_ENDING_A_SESSION = frozenset(("uncaught", "left its session", "in a request", *FAILED_IN.values()))
"""The values of a failure's `how` that mean that it ended its session."""


class OwnStep(OpenStep):
    span: Span
    context: Context
    """Attach this to make the step current."""
    _reported: str | None = None
    known: object = None
    """Stands for the secrets that were known when it began."""
    hidden: withheld.Parts = frozenset()
    """What the user wanted kept off spans when it began."""

    def take_number(self) -> None:
        """Numbers a step that was begun without a number, and writes its start."""
        if start := self.numbered():
            self.session.write(start)

    def numbered(self) -> Start | None:
        """Numbers such a step, and gives its start for the caller to write."""
        if self.start.step:
            return None
        self.start.step = self.session.next_step()
        self.span.set_attribute(names.STEP, self.start.step)
        return self.start

    def fail(self, captured: Captured) -> None:
        self.note_failure(captured, self.span.get_span_context())
        if (self.hidden | settings.current().withheld) & withheld.CONTENT:
            captured.event = withheld.exception(captured.event)  # For the spans further out too.
        event = fitted(captured.event)
        self.span.set_attribute(names.ERROR_TYPE, event[names.EXCEPTION_TYPE])
        self.span.set_attributes(captured_failure.span_attributes(dict(event)))
        self.span.add_event(names.EXCEPTION_EVENT, event, time_ns())

    def report(self, end: End, kind: str, message: str) -> None:
        """Gives `end` a failure that came as data, not as an exception. Both texts must be redacted."""
        end.failure = end.span
        error = Error(type=kind, message=message)
        self.reported = Failure(id=end.span, span=end.span, at=end.ended, error=error)
        self.session.write(self.reported)
        self.span.set_attribute(names.ERROR_TYPE, kind)
        self._reported = headline(error)

    def finish(
        self, end: End, attributes: dict[str, Any] | None = None, *, reason: str | None = None
    ) -> None:
        """`reason` describes an error that had no exception. Only the first call counts."""
        if self.is_finished:
            return
        listeners.end_step(self, end)
        span, self.span, self.context = self.span, trace.INVALID_SPAN, Context()
        if end.tag == "error" and self.failure and (end.fields or {}).get("how") in _ENDING_A_SESSION:
            if span.get_span_context().trace_flags.sampled:  # If not, the user may have suppressed it.
                self.session.ended_by = self.failure.event
        elif end.answer and recorder.state.measure_call and sessions.is_of_this_process(self.session):
            recorder.state.measure_call(end, {**(attributes or {}), **self._error_type()})
        if span.is_recording() and sessions.is_of_this_process(self.session):
            attributes = {**(attributes or {}), names.STATUS: end.status}
            if hidden := self.hidden | settings.current().withheld:
                attributes = withheld.allowed(attributes, hidden, end.tag)
            if hidden != self.hidden and isinstance(span, ReadableSpan):
                # The switch was set while the step ran.
                started = span.attributes or {}
                kept = withheld.allowed(started, hidden, end.tag)
                otel_private.remove_attributes(span, [key for key in started if key not in kept])
            if settings.current().content_on_spans and is_exporting() and isinstance(span, ReadableSpan):
                attributes = {**(span.attributes or {}), **attributes}  # They share one limit.
            span.set_attributes(fitted(attributes))
            if self.known is not known_mark():
                # Its arguments may hold a secret that was only given away later.
                given = getattr(span, "attributes", {}).items()
                texts = {key: redact_known(text) for key, text in given if type(text) is str}
                span.set_attributes(fitted(texts))
            if end.status == "error":
                span.set_status(Status(StatusCode.ERROR, self._reason(reason, hidden)))
            span.end(end.ended)

    def _error_type(self) -> dict[str, str]:
        if self.failure is not None:
            return {names.ERROR_TYPE: self.failure.event[names.EXCEPTION_TYPE]}
        return {names.ERROR_TYPE: self.reported.error.type} if self.reported else {}

    def _reason(self, given: str | None, hidden: withheld.Parts) -> str | None:
        message = self.failure and self.failure.event[names.EXCEPTION_MESSAGE]
        if hidden & withheld.CONTENT or message == withheld.PLACEHOLDER:
            return withheld.PLACEHOLDER
        return headline(self.failure.failure.error) if self.failure else given or self._reported
