"""Begins steps, and knows which one the running code is in."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from msgspec import Struct
from opentelemetry import context, trace
from opentelemetry.context import Context
from opentelemetry.trace import SpanContext, SpanKind

from agentlog import attributes as names
from agentlog.capture import lanes, propagation, sessions, withheld
from agentlog.capture.own_step import OwnStep
from agentlog.capture.provider import session_spans, session_summary, tracers
from agentlog.capture.same_call import CallSpan, is_same_call, subject_of
from agentlog.capture.state import recorder, tool_requests
from agentlog.capture.state.open_session import OpenSession
from agentlog.capture.state.open_step import OpenStep, Position
from agentlog.journal.records import Start, Tag
from agentlog.originals import time_ns
from agentlog.values import Value, known_mark

_STEP_ON_SPAN = "_agentlog_step"


class NewStep(Struct):
    """What a step starts with. All of it must be redacted."""

    tag: Tag
    name: str
    span_name: str | None = None
    kind: SpanKind = SpanKind.INTERNAL
    attributes: Mapping[str, Any] = {}
    args: dict[str, Value] | None = None
    fields: dict[str, Any] | None = None
    at: int | None = None
    """When it started, if not now."""


def begin(new: NewStep, within: Context | None = None) -> OwnStep:
    """Opens a step under the span that is current in `within`, and writes its start."""
    step, is_on_record = _open(new, within, is_numbered=True)
    if not is_on_record:
        step.session.write(step.start)
    return step


def begin_instant(new: NewStep, within: Context | None = None) -> OwnStep:
    """For a step that the caller finishes at once, so that it needs no start record."""
    return _open(new, within, is_numbered=True)[0]


def begin_unnumbered(new: NewStep, within: Context | None = None) -> OwnStep:
    """The step waits for `take_number`, so that steps found in the meantime come before it."""
    return _open(new, within, is_numbered=False)[0]


def _open(new: NewStep, within: Context | None, *, is_numbered: bool) -> tuple[OwnStep, bool]:
    """The step, and whether the journal has its start already, from a step that it replaced."""
    at = new.at or time_ns()
    inherited = propagation.inherited_position()
    parent, within = _find_parent(context.get_current() if within is None else within, inherited)
    subject = subject_of(new.tag, new.name, new.attributes.get(names.OPERATION))
    replaced = _step_to_replace(new, subject, parent)
    session = replaced.session if replaced else sessions.current(inherited)
    number = (replaced and replaced.start.step) or (session.next_step() if is_numbered else 0)

    hidden = withheld.parts(within)
    is_unseen = hidden and withheld.is_suppressed(within)
    under = within if is_unseen else session_spans.parent_of_step(session, within)
    span = _start_span(new, identity(session, number), under, hidden, at)
    ids = span.get_span_context()
    step = OwnStep(session, start_record(ids, parent, number, new.tag, new.name, at), parent)
    step.start.args, step.start.fields, step.subject = new.args, new.fields, subject
    step.span, step.context = span, trace.set_span_in_context(span, within)
    step.known, step.hidden = known_mark(), hidden
    bind(span, step)

    if replaced is not None:
        if is_unseen:
            replaced.mark = None  # We made no span, so the other is the only one for this call.
        take_over(step, replaced, ids)
        step.start.step = number
        span.set_attributes(tracers.fitted(tool_requests.span_attributes(step.start.fields or {})))
    elif subject is not None and not tracers.is_watched():
        around = trace.get_current_span(within).get_span_context().span_id
        recorder.state.overlaps.add(CallSpan(subject, OwnStep.sources), ids.span_id, around or None)
    return step, bool(replaced and replaced.start.step)


def _find_parent(within: Context, inherited: Position) -> tuple[OpenStep | None, Context]:
    """The parent step, and the context that holds the parent span."""
    parent = _enclosing(within)
    while parent is not None and parent.left_behind_under is not None:
        within = trace.set_span_in_context(parent.left_behind_under, within)
        parent = _enclosing(within)
    if parent is None and inherited.step is not None:
        parent, ambient = inherited.step, trace.get_current_span(within)
        if step_for_span(ambient) or not ambient.get_span_context().is_valid:
            within = trace.set_span_in_context(trace.NonRecordingSpan(inherited.span), within)
    return parent and _surviving(parent), within


def _step_to_replace(new: NewStep, subject: str | None, parent: OpenStep | None) -> OpenStep | None:
    """Another instrumentation's step for the same call."""
    if new.fields and new.fields.get("inferred"):
        return recorder.state.awaiting_result.pop((new.fields["asked_by"], new.fields["call_id"]), None)
    call = CallSpan(subject, OwnStep.sources)
    if parent is not None and parent.is_replaceable and is_same_call(parent.call_span, call):
        return parent
    return begun_beside(parent, call, new.name, [new.attributes.get(names.PROVIDER, "")])


def begun_beside(
    parent: OpenStep | None, call: CallSpan, model: str, providers: Iterable[str]
) -> OpenStep | None:
    """A span that is never made current has its call beside it: the next to that provider in its task."""
    other = recorder.state.latest_reported.get()
    if other is None or other.is_finished or other.is_replaced or other.model_calls_inside:
        return None
    is_alike = (
        other.parent is parent and other.subject == call.subject and call.sources[0] not in other.sources
    )
    is_alike &= not (model and other.model) or model == other.model
    return other if is_alike and not other.providers.isdisjoint(providers) else None


def _start_span(
    new: NewStep, attributes: dict[str, Any], within: Context, hidden: withheld.Parts, at: int
) -> trace.Span:
    """Takes `attributes` over."""
    tracer, span_name = tracers.tracer(), new.span_name or new.name
    attributes[names.TAG], attributes[names.NAME] = new.tag, new.name
    attributes.update(new.attributes)
    if hidden:
        attributes = withheld.allowed(attributes, hidden, new.tag)
        if attributes[names.NAME] != new.name:
            span_name = attributes[names.NAME]
        if withheld.is_suppressed(within):
            tracer = trace.NoOpTracer()
    span = tracer.start_span(span_name, within, new.kind, tracers.fitted(attributes), start_time=at)
    return span if span.is_recording() else tracers.with_own_ids(span, within)


def take_over(step: OpenStep, outer: OpenStep, ids: SpanContext) -> None:
    """`step` goes on under the outer step's id and number, since that start may be in the journal already."""
    start, theirs = step.start, outer.start
    start.trace, start.span, start.parent = theirs.trace, theirs.span, theirs.parent
    start.step, start.at = theirs.step, theirs.at
    if "asked_by" in (theirs.fields or {}):
        # The outer step has this call's request, so the one that `step` claimed is another call's.
        recorder.state.tool_requests.set_claimed(start.fields, False)
    start.fields = {**(start.fields or {}), **(theirs.fields or {})} or None
    step.session, step.parent, step.ended_at = outer.session, outer.parent, outer.ended_at
    step.sources += outer.sources
    outer.is_replaced = True
    if outer.mark is not None:
        outer.mark(f"{ids.span_id:016x}")


def start_record(
    ids: SpanContext, parent: OpenStep | None, number: int, tag: Tag, name: str, at: int
) -> Start:
    return Start(
        step=number,
        tag=tag,
        name=name,
        trace=f"{ids.trace_id:032x}",
        span=f"{ids.span_id:016x}",
        at=at,
        parent=parent.start.span if parent else None,
        lane=lanes.current().id if tag in ("llm", "tool") else 0,
    )


def identity(session: OpenSession, number: int) -> dict[str, Any]:
    """The attributes that tie a span to its place in the journal."""
    found = session_summary.identity(session)
    found[names.STEP] = number
    return found


def current(within: Context | None = None) -> OpenStep | None:
    return _surviving(_enclosing(within) or propagation.inherited_position().step)


def _enclosing(within: Context | None) -> OpenStep | None:
    step = step_for_span(trace.get_current_span(within))
    # A forked worker still has the step that it was forked in, which a task given to it later outranks.
    if (
        step is not None
        and not sessions.is_of_this_process(step.session)
        and recorder.state.task_position.get()
    ):
        return None
    return step


def capture_position() -> Position:
    """For work that is handed to another thread or process."""
    session, step, span = sessions.current(), _enclosing(None), trace.get_current_span()
    place = (
        propagation.inherited_position() if step is None else Position(None, step, span.get_span_context())
    )
    return place._replace(session=session if session.outer else None)


def remote_parent(ids: SpanContext, session: OpenSession) -> OpenStep:
    """Stands for a step of another process, as a parent."""
    return OpenStep(session, start_record(ids, None, 0, "span", "", 0), None)


def context_with(step: OpenStep | None, ids: SpanContext, within: Context) -> Context:
    """A context in which `step` is current, though its span is not at hand."""
    span = trace.NonRecordingSpan(ids)
    if step is not None:
        bind(span, step)
    return trace.set_span_in_context(span, within)


def _surviving(step: OpenStep | None) -> OpenStep | None:
    while step is not None and (step.is_replaced or step.left_behind_under is not None):
        step = step.parent
    return step


def is_displaced(block: OpenStep) -> bool:
    """Whether the code that ends this block runs outside it, or in a call that began since.

    That happens when a generator yields inside a block, and is closed from somewhere else.
    """
    step = _enclosing(None)
    while step is not None and step is not block:
        if step.is_running_call and not step.is_finished:
            return True
        step = step.parent
    return step is None


def current_span_id() -> str | None:
    step = current()
    return step.start.span if step else None


def step_for_span(span: object) -> OpenStep | None:
    step = getattr(span, _STEP_ON_SPAN, None)
    return step if isinstance(step, OpenStep) else None


def bind(span: object, step: OpenStep) -> None:
    setattr(span, _STEP_ON_SPAN, step)
