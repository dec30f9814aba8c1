"""Journals the spans of other instrumentations, and of the program itself."""

from __future__ import annotations

from opentelemetry.context import Context
from opentelemetry.sdk.trace import Event, ReadableSpan, Span, SpanProcessor
from opentelemetry.trace import StatusCode

from agentlog import attributes as names
from agentlog.capture import launch, otel_private, sessions, span_reader, steps, switch
from agentlog.capture.exception_processor import OUTCOME_ON_SPAN, is_own
from agentlog.faults import contained
from agentlog.journal.records import Outcome, Start
from agentlog.values import redact_text


class JournalProcessor(SpanProcessor):
    """Writes each span's start and end as they happen."""

    def on_start(self, span: Span, parent_context: Context | None = None) -> None:
        if not switch.on or is_own(span):
            return
        with contained("recording the start of a span"):
            step = _open(span, steps.current(parent_context))
            steps.bind(span, step)
            theirs = span.attributes or {}
            ours = steps.identity(step.session, step.start.step)
            span.set_attributes({key: value for key, value in ours.items() if key not in theirs})
            step.session.write(step.start)

    def _on_ending(self, span: Span) -> None:
        step = steps.of(span)
        if step is not None and not is_own(span):
            with contained("recording the end of a span"):
                _close(span, step, getattr(span, OUTCOME_ON_SPAN, None))


class RedactingProcessor(SpanProcessor):
    """For the private provider only: what leaves through it leaves because of us."""

    def _on_ending(self, span: Span) -> None:
        if not is_own(span):
            with contained("redacting a span"):
                otel_private.replace_name(span, redact_text(span.name))
                holders: list[Span | Event] = [span, *span.events]
                for holder in holders:
                    otel_private.replace_attributes(holder, span_reader.redacted(holder.attributes or {}))


def journal_finished(span: ReadableSpan) -> None:
    """For a span that reached the exporter without having been journalled on its way."""
    if launch.journal is not None and (span.attributes or {}).get(names.JOURNAL) != launch.journal.name:
        step = _open(span, None)
        step.start.parent = f"{span.parent.span_id:016x}" if span.parent else None
        _close(span, step, None)


def _open(span: ReadableSpan, parent: steps.OpenStep | None) -> steps.OpenStep:
    session = sessions.current()
    assert span.context is not None
    start: Start = steps.start_record(
        span.context, parent, session.next_step(), "span", "", span.start_time or 0
    )
    span_reader.read_start(start, span.name, span.attributes or {})
    return steps.OpenStep(session, start, parent)


def _close(span: ReadableSpan, step: steps.OpenStep, steered: Outcome | None) -> None:
    events = [event.attributes or {} for event in span.events if event.name == names.EXCEPTION_EVENT]
    status = span.status.status_code
    has_failed = status is StatusCode.ERROR or (bool(events) and status is not StatusCode.OK)
    end = step.ending(
        (steered if step.failure is None else None) or ("error" if has_failed else "ok"), span.end_time
    )
    span_reader.read_end(end, span.name, span.attributes or {})
    if end.status == "error" and end.failure is None:
        failure = span_reader.read_failure(end, events[-1] if events else {}, span.status.description)
        end.failure = failure.id
        step.session.write(failure)
    step.write_end(end)
