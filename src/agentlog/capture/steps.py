"""Begins steps, and knows which one the running code is in."""

from __future__ import annotations

from collections.abc import Mapping
from contextvars import ContextVar
from typing import Any

from opentelemetry import context, trace
from opentelemetry.context import Context
from opentelemetry.trace import SpanContext, SpanKind

from agentlog import attributes as names
from agentlog.capture import carrying, launch, sessions
from agentlog.capture.export import providers, withheld
from agentlog.capture.launch import OpenSession
from agentlog.capture.models import tool_requests
from agentlog.capture.open_steps import OpenStep as OpenStep
from agentlog.capture.open_steps import OwnStep as OwnStep
from agentlog.capture.spans.overlaps import Cover, Overlaps
from agentlog.capture.spans.span_kinds import subject_of
from agentlog.journal.records import Start, Tag
from agentlog.originals import time_ns
from agentlog.values import Value, known_mark

_STEP_ON_SPAN = "_agentlog_step"

overlaps = Overlaps()
awaiting_result: dict[tuple[str, str], OpenStep] = {}
"""By `asked_by` and `call_id`: tools whose spans ended with no result, for inferred steps to complete."""
latest_on_wire: ContextVar[OpenStep | None] = ContextVar("agentlog_latest_on_wire", default=None)


def begin(
    tag: Tag,
    name: str,
    *,
    span_name: str | None = None,
    kind: SpanKind = SpanKind.INTERNAL,
    attributes: Mapping[str, Any] | None = None,
    args: dict[str, Value] | None = None,
    fields: dict[str, Any] | None = None,
    within: Context | None = None,
    at: int | None = None,
    is_instant: bool = False,
    is_numbered: bool = True,
) -> OwnStep:
    """Opens a step under the span that is current in `within`. All that is passed must be redacted.

    An instant step is finished at once by its caller, so no start is written for it. One that is
    not numbered waits for `take_number`, so that steps found in the meantime come before it.
    """
    at = at or time_ns()
    within = context.get_current() if within is None else within
    parent, carried = _enclosing(within), carrying.place()
    if parent is None and carried.step is not None:
        parent = carried.step
        inherited = trace.get_current_span(within)
        if of(inherited) or not inherited.get_span_context().is_valid:
            within = trace.set_span_in_context(trace.NonRecordingSpan(carried.span), within)
    parent = _surviving(parent)
    subject = subject_of(tag, name, (attributes or {}).get(names.OPERATION))
    outer = parent if parent and parent.gives_way and parent.covers(subject, names.SCOPE) else None
    if fields and fields.get("inferred"):
        outer = awaiting_result.pop((fields["asked_by"], fields["call_id"]), None)
    session = outer.session if outer else sessions.current(carried)
    number = (outer.start.step if outer else 0) or (session.next_step() if is_numbered else 0)
    given = {**identity(session, number), names.TAG: tag, names.NAME: name, **(attributes or {})}
    tracer, hidden = providers.tracer(), withheld.parts(within)
    if hidden:
        given = withheld.allowed(given, hidden, tag)
        span_name = given[names.NAME] if given[names.NAME] != name else span_name
        if withheld.is_suppressed(within):
            tracer = trace.NoOpTracer()
            if outer is not None:
                outer.mark = None  # Its span is then the only one for this call.
    span = tracer.start_span(span_name or name, within, kind, given, start_time=at)
    if not span.is_recording():
        span = providers.with_own_ids(span, within)
    start = start_record(span.get_span_context(), parent, number, tag, name, at)
    start.args, start.fields = args, fields
    step = OwnStep(session, start, parent)
    step.span, step.context = span, trace.set_span_in_context(span, within)
    step.subject = subject
    step.known, step.hidden = known_mark(), hidden
    bind(span, step)
    is_written = bool(outer and outer.start.step)
    if outer is not None:
        step.take_over(outer, span.get_span_context())
        start.step = number
        span.set_attributes(tool_requests.span_attributes(start.fields or {}))
    elif subject is not None and not providers.is_watched():
        around = trace.get_current_span(within).get_span_context().span_id
        overlaps.add(Cover(span.get_span_context().span_id, around or None, subject, names.SCOPE))
    if is_numbered and not is_instant and not is_written:
        session.write(start)
    return step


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
    )


def identity(session: OpenSession, number: int) -> dict[str, Any]:
    """The attributes that tie a span to its place in the journal."""
    found: dict[str, Any] = {names.SESSION_ID: session.info.id, names.STEP: number}
    if session.info.parent:
        found[names.PARENT_SESSION] = session.info.parent
    if session.info.agent:
        found[names.SESSION_AGENT] = session.info.agent
    if launch.journal is not None:
        found[names.JOURNAL] = launch.journal.name
    return found


def current(within: Context | None = None) -> OpenStep | None:
    return _surviving(_enclosing(within) or carrying.place().step)


def _enclosing(within: Context | None) -> OpenStep | None:
    step = of(trace.get_current_span(within))
    # A forked worker still has the step that it was forked in, which a task given to it later outranks.
    if step is not None and not sessions.is_of_this_process(step.session) and carrying.of_task.get():
        return None
    return step


def here() -> carrying.Place:
    """For work that is handed to another thread or process."""
    session, step, span = sessions.current(), _enclosing(None), trace.get_current_span()
    place = carrying.place() if step is None else carrying.Place(None, step, span.get_span_context())
    return place._replace(session=session if session.outer else None)


def elsewhere(ids: SpanContext, session: OpenSession) -> OpenStep:
    """Stands for a step of another process, as a parent."""
    return OpenStep(session, start_record(ids, None, 0, "span", "", 0), None)


def inside(step: OpenStep | None, ids: SpanContext, within: Context) -> Context:
    """A context in which `step` is current, though its span is not at hand."""
    span = trace.NonRecordingSpan(ids)
    if step is not None:
        bind(span, step)
    return trace.set_span_in_context(span, within)


def _surviving(step: OpenStep | None) -> OpenStep | None:
    while step is not None and step.is_replaced:
        step = step.parent
    return step


def current_span_id() -> str | None:
    step = current()
    return step.start.span if step else None


def of(span: object) -> OpenStep | None:
    step = getattr(span, _STEP_ON_SPAN, None)
    return step if isinstance(step, OpenStep) else None


def bind(span: object, step: OpenStep) -> None:
    setattr(span, _STEP_ON_SPAN, step)
