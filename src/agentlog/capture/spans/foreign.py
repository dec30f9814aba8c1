"""Journals the spans of other instrumentations, and of the program itself. One call is one step."""

from __future__ import annotations

import functools
import weakref

from opentelemetry import trace
from opentelemetry.context import Context
from opentelemetry.sdk.trace import ReadableSpan, Span

from agentlog import attributes as names
from agentlog.capture import otel_private, steps, switch
from agentlog.capture.crashes.exception_processor import ExceptionSpanProcessor, is_own
from agentlog.capture.provider.session_spans import SessionSpan
from agentlog.capture.same_call import is_same_call
from agentlog.capture.spans import span_values
from agentlog.capture.spans.foreign_steps import ForeignStep
from agentlog.capture.spans.span_kinds import kind_of
from agentlog.capture.state import recorder
from agentlog.capture.state.open_step import OpenStep
from agentlog.capture.tools import tool_reports
from agentlog.faults import contained

# Model spans that are begun, blank, only once their call has returned: OpenLLMetry's for the Responses API.
LATE_SPANS = ("openai.response",)

_REPEATS_ON_SPAN = "_agentlog_repeats"


class ForeignSpanProcessor(ExceptionSpanProcessor):
    """Writes each span's start and end as they happen, and stands idle after `disable()`.

    Where it `exports`, which is in the private provider only, it also keeps tokens from being counted twice.
    """

    def __init__(self, *, exports: bool) -> None:
        super().__init__()
        self._exports = exports

    def on_start(self, span: Span, parent_context: Context | None = None) -> None:
        if switch.on and not is_own(span):
            super().on_start(span, parent_context)
            with contained("recording the start of a span"):
                is_outermost = isinstance(trace.get_current_span(parent_context), SessionSpan)
                _start(span, _step_around(parent_context), is_outermost)

    def _on_ending(self, span: Span) -> None:
        if is_own(span):
            return
        if switch.on:
            super()._on_ending(span)
        step = steps.step_for_span(span)
        if isinstance(step, ForeignStep) and not hasattr(span, _REPEATS_ON_SPAN):
            with contained("recording the end of a span"):
                _end(span, step)
        if self._exports:
            with contained("removing repeated token counts"):
                found = span.attributes or {}
                if names.SAME_AS in found or _only_sums_usage(span):
                    usage = [key for key in found if key.startswith(names.USAGE_PREFIXES)]
                    otel_private.remove_attributes(span, usage)


def journal_finished(span: ReadableSpan) -> None:
    """For a span that reached the exporter without having been journalled on its way."""
    found = span.attributes or {}
    if (
        recorder.state.journal is None
        or found.get(names.JOURNAL) == recorder.state.journal.name
        or names.SAME_AS in found
        or names.SESSION_KIND in found
    ):
        return
    step = ForeignStep(span, None, is_live=False)
    step.start.parent = f"{span.parent.span_id:016x}" if span.parent else None
    if step.subject is not None and span.context is not None:
        overlaps, ids = recorder.state.overlaps, (span.context.span_id, span.parent and span.parent.span_id)
        is_repeat = overlaps.repeats(step.call_span, *ids) or (
            step.start.tag == "llm" and _has_known_reply(span, step)
        )
        overlaps.add(step.call_span, *ids)
        if is_repeat:
            return
    if step.start.tag == "tool":
        step.link()
    step.close(span)


def _step_around(given: Context | None) -> OpenStep | None:
    """A framework's model call may be under no span, and the private provider then puts one in its place."""
    was_placed = not trace.get_current_span().get_span_context().is_valid
    was_placed &= isinstance(trace.get_current_span(given), trace.NonRecordingSpan)
    return (steps.current() if was_placed else None) or steps.current(given)


def _start(span: Span, parent: OpenStep | None, is_outermost: bool) -> None:
    step = ForeignStep(span, parent, is_live=True)
    start, source = step.start, step.sources[0]
    if start.tag == "tool" and parent is None and span.parent is not None and not is_outermost:
        step.parent = parent = recorder.state.tools_in_flight.get(span.parent.span_id)
        start.parent = parent.start.span if parent else f"{span.parent.span_id:016x}"
    same = parent if parent is not None and is_same_call(parent.call_span, step.call_span) else None
    if start.tag == "llm":
        same = same or steps.begun_beside(parent, step.call_span, step.model, step.providers)
    if span.name in LATE_SPANS and (call := recorder.state.latest_on_wire.get()):
        # It is dated back to before its call, unless that is a stream which is still open.
        is_its_call = call.began >= start.at or not call.is_finished
        same = call if is_its_call and call.subject == "chat" else None

    if same is not None and (start.tag == "tool" or same.is_on_wire):
        same.sources += (source,)
        _repeat(span, same)
        return
    if same is not None and same.is_replaceable:
        # Of two reports of a model call, the inner is nearer to what was sent.
        steps.take_over(step, same, span.get_span_context())
    if start.tag == "llm":
        recorder.state.latest_reported.set(step)
    steps.bind(span, step)
    step.mark = functools.partial(_mark, weakref.ref(span))
    if start.tag == "tool":
        step.report = tool_reports.take()
        if step.report is not None:
            start.args = span_values.named_arguments(step.report.arguments)
        step.link()
        recorder.state.tools_in_flight[span.get_span_context().span_id] = step
    # The request may carry results of tools that ran before this step, and are numbered first.
    if (
        start.tag != "llm"
        or source in recorder.state.sole_sources
        or not recorder.state.tool_requests.any_waiting()
    ):
        step.take_number()
    _identify(span, step)


def _repeat(span: Span, step: OpenStep) -> None:
    """The span gets no step of its own, and what starts inside it belongs to this one."""
    steps.bind(span, step)
    setattr(span, _REPEATS_ON_SPAN, True)
    if step.start.tag == "tool":
        recorder.state.tools_in_flight[span_id := span.get_span_context().span_id] = step
        step.other_spans += (f"{span_id:016x}",)
        if isinstance(step, ForeignStep) and (report := tool_reports.take()):
            report.on_exit = functools.partial(step.note_inner, report, span)
    _identify(span, step)
    span.set_attribute(names.SAME_AS, step.start.span)


def _identify(span: Span, step: OpenStep) -> None:
    theirs = span.attributes or {}
    ours = steps.identity(step.session, step.start.step)
    span.set_attributes({key: value for key, value in ours.items() if value and key not in theirs})


def _mark(span: weakref.ref[Span], same_as: str) -> None:
    if (alive := span()) is not None and alive.is_recording():
        alive.set_attribute(names.SAME_AS, same_as)


def _end(span: Span, step: ForeignStep) -> None:
    if step.report is not None:
        step.report.on_exit = functools.partial(step.close, span)
        return
    kind = kind_of(span.name, span.attributes or {})
    is_repeat = False
    if kind.tag == "llm":
        is_inside_call = step.start.tag != "llm" and step.parent is not None and step.parent.is_on_wire
        is_repeat = not step.is_replaced and (
            is_inside_call
            or kind.subject in step.model_calls_inside
            or _has_known_reply(span, step)
            or _has_known_failure(span, step)
        )
        step.subject = kind.subject
        sole = recorder.state.sole_sources
        (sole.discard if is_repeat or step.is_replaced else sole.add)(step.sources[0])
    step.close(span, is_repeat=is_repeat)
    if step.start.step and names.STEP not in (span.attributes or {}):
        otel_private.replace_attributes(span, {names.STEP: step.start.step})
    if is_repeat:
        otel_private.replace_attributes(span, {names.TAG: "span"})


def _has_known_reply(span: ReadableSpan, step: ForeignStep) -> bool:
    from agentlog.capture.spans.span_messages import response_id

    reply_id = response_id(span.attributes or {})
    return recorder.state.overlaps.has_reply(reply_id, step.began, step.true_time(span.end_time))


def _has_known_failure(span: ReadableSpan, step: ForeignStep) -> bool:
    """A span that was never made current has the call beside it, and a failed call has no reply's id."""
    call, has_failed = recorder.state.latest_on_wire.get(), step.failure or not span.status.is_ok
    return bool(call and call.failure and has_failed and call.began >= step.began)


def _only_sums_usage(span: Span) -> bool:
    """An agent's span, say, whose calls have spans of their own."""
    step = steps.step_for_span(span)
    is_plain = (span.attributes or {}).get(names.TAG) == "span"
    return is_plain or (step is not None and step.start.tag != "llm" and bool(step.model_calls_inside))
