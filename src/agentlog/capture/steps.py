"""A step in flight: one span, and its records in the journal.

Records go to the journal directly, and the span gets a copy. So no sampler, span limit or
processor of the user's can cost the journal a step.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from typing import Any

from opentelemetry import context, trace
from opentelemetry.context import Context
from opentelemetry.trace import Span, SpanContext, SpanKind, Status, StatusCode

from agentlog import attributes as names
from agentlog.capture import carrying, failures, launch, listeners, providers, sessions, tool_requests
from agentlog.capture.control_flow import outcome_of
from agentlog.capture.launch import OpenSession
from agentlog.capture.overlaps import Cover, Overlaps
from agentlog.capture.span_kinds import subject_of
from agentlog.journal.records import End, Error, Failure, Outcome, Start, Tag
from agentlog.values import Value, known_mark, redact_known

_STEP_ON_SPAN = "_agentlog_step"

overlaps = Overlaps()
awaiting_result: dict[tuple[str, str], OpenStep] = {}
"""By `asked_by` and `call_id`: tools whose spans ended with no result, for inferred steps to complete."""
latest_on_wire: ContextVar[OpenStep | None] = ContextVar("agentlog_latest_on_wire", default=None)


class OpenStep:
    """What is known of a step from its start, whoever made its span."""

    subject: str | None = None
    """The model call or tool that it stands for."""
    sources: tuple[str, ...] = (names.SCOPE,)
    """Who has made a span for it."""
    is_on_wire = False
    gives_way = False
    """A step of the same call that starts directly inside it takes its place."""
    is_replaced = False
    ended_at: int | None = None
    mark: Callable[[str], None] | None = None
    """Says on its span which other span took its place."""
    sent: listeners.Sent | None = None
    """Kept until it ends, and only while someone listens."""
    reported: Failure | None = None
    """A failure that came as data."""

    def __init__(self, session: OpenSession, start: Start, parent: OpenStep | None) -> None:
        self.session = session
        self.start = start
        self.began = start.at
        """Its own time, which stays when it takes over an outer step's."""
        self.parent = parent
        self.failure: failures.Captured | None = None
        self.is_finished = False
        self.model_calls_inside: tuple[str, ...] = ()
        """The operations, such as "chat", of model calls that were recorded under this step."""

    def covers(self, subject: str | None, source: str) -> bool:
        """Whether a span that starts directly inside is of the same call. A tool may call itself."""
        is_recursion = self.start.tag == "tool" and source in self.sources
        return subject is not None and subject == self.subject and not is_recursion

    def take_over(self, outer: OpenStep, ids: SpanContext) -> None:
        """Goes on under the outer step's id and number, since its start may be in the journal already."""
        start, theirs = self.start, outer.start
        start.trace, start.span, start.parent = theirs.trace, theirs.span, theirs.parent
        start.step, start.at = theirs.step, theirs.at
        if "asked_by" in (theirs.fields or {}):
            self.set_claimed(False)  # The outer step has this run's request, so this one is another run's.
        start.fields = {**(start.fields or {}), **(theirs.fields or {})} or None
        self.session, self.parent, self.ended_at = outer.session, outer.parent, outer.ended_at
        self.sources += outer.sources
        outer.is_replaced = True
        if outer.mark is not None:
            outer.mark(f"{ids.span_id:016x}")

    def set_claimed(self, is_claimed: bool) -> None:
        """Of the model's request that this tool step is linked to."""
        fields = self.start.fields or {}
        for request in tool_requests.find(fields["call_id"]) if "asked_by" in fields else ():
            if request.asked_by == fields["asked_by"]:
                request.is_claimed = is_claimed

    def note_model_call(self, operation: str) -> None:
        """Tells the steps around this one, so that none of them counts the same call again."""
        step = self.parent
        while step is not None and operation not in step.model_calls_inside:
            step.model_calls_inside += (operation,)
            step = step.parent

    def note_failure(self, captured: failures.Captured, span: SpanContext) -> None:
        self.failure, captured.outermost = captured, span
        if not captured.is_journalled:
            captured.is_journalled, captured.failure.span = True, self.start.span
            self.session.write(captured.failure)

    def ending(self, status: Outcome, at: int | None = None) -> End:
        """The end record, for the caller to fill in."""
        start = self.start
        return End(
            step=start.step,
            tag=start.tag,
            name=start.name,
            trace=start.trace,
            span=start.span,
            at=start.at,
            parent=start.parent,
            ended=self.ended_at or at or time.time_ns(),
            status=status,
            failure=self.failure.failure.id if self.failure else None,
            # The start on record may be that of a step whose place this one took.
            args=start.args if len(self.sources) > 1 else None,
        )

    def write_end(self, end: End) -> None:
        self.is_finished = True
        # After a fork, steps that were in flight are the parent's to end.
        if sessions.is_of_this_process(self.session):
            if listeners.registered:
                listeners.write_and_tell(self, end)
            else:
                self.session.write(end)
            if end.status == "error" and end.tag != "error":
                launch.announce("failed")


class OwnStep(OpenStep):
    """A step whose span we made."""

    span: Span
    context: Context
    """Attach this to make the step current."""
    _reported: str | None = None
    known: object = None
    """Stands for the secrets that were known when it began."""

    def take_number(self) -> None:
        """Numbers a step that was begun without a number, and writes its start."""
        if not self.start.step:
            self.start.step = self.session.next_step()
            self.span.set_attribute(names.STEP, self.start.step)
            self.session.write(self.start)

    def outcome(self, error: BaseException | None) -> Outcome:
        """How the step ended, given what it raised. A failure is captured on the way."""
        status = outcome_of(error)
        if error is not None and status == "error":
            self.fail(failures.captured(error, span_started=self.start.at))
        return status

    def fail(self, captured: failures.Captured) -> None:
        self.note_failure(captured, self.span.get_span_context())
        self.span.set_attribute(names.ERROR_TYPE, captured.event[names.EXCEPTION_TYPE])
        self.span.add_event(names.EXCEPTION_EVENT, captured.event)

    def report(self, end: End, kind: str, message: str) -> None:
        """Gives `end` a failure that came as data, not as an exception. Both texts must be redacted."""
        end.failure = end.span
        error = Error(type=kind, message=message)
        self.reported = Failure(id=end.span, span=end.span, at=end.ended, error=error)
        self.session.write(self.reported)
        self.span.set_attribute(names.ERROR_TYPE, kind)
        self._reported = failures.headline(error)

    def finish(
        self, end: End, attributes: dict[str, Any] | None = None, *, reason: str | None = None
    ) -> None:
        """`reason` describes an error that had no exception. Only the first call counts."""
        if self.is_finished:
            return
        self.write_end(end)
        span, self.span, self.context = self.span, trace.INVALID_SPAN, Context()
        if span.is_recording() and sessions.is_of_this_process(self.session):
            span.set_attributes({**(attributes or {}), names.STATUS: end.status})
            if self.known is not known_mark():
                # Its arguments may hold a secret that was only given away later.
                given = getattr(span, "attributes", {}).items()
                span.set_attributes({key: redact_known(text) for key, text in given if type(text) is str})
            if end.status == "error":
                reason = failures.headline(self.failure.failure.error) if self.failure else reason
                span.set_status(Status(StatusCode.ERROR, reason or self._reported))
            span.end(end.ended)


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
    at = at or time.time_ns()
    within = context.get_current() if within is None else within
    parent = _enclosing(within)
    if parent is None and (carried := carrying.place()).step is not None:
        parent = carried.step
        inherited = trace.get_current_span(within)
        if of(inherited) or not inherited.get_span_context().is_valid:
            within = trace.set_span_in_context(trace.NonRecordingSpan(carried.span), within)
    parent = _surviving(parent)
    subject = subject_of(tag, name, (attributes or {}).get(names.OPERATION))
    outer = parent if parent and parent.gives_way and parent.covers(subject, names.SCOPE) else None
    if fields and fields.get("inferred"):
        outer = awaiting_result.pop((fields["asked_by"], fields["call_id"]), None)
    session = outer.session if outer else sessions.current()
    number = (outer.start.step if outer else 0) or (session.next_step() if is_numbered else 0)
    given = {**identity(session, number), names.TAG: tag, names.NAME: name, **(attributes or {})}
    span = providers.tracer().start_span(span_name or name, within, kind, given, start_time=at)
    if not span.is_recording():
        span = providers.with_own_ids(span, within)
    start = start_record(span.get_span_context(), parent, number, tag, name, at)
    start.args, start.fields = args, fields
    step = OwnStep(session, start, parent)
    step.span, step.context = span, trace.set_span_in_context(span, within)
    step.subject = subject
    step.known = known_mark()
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
