"""A step in flight: one span, and its records in the journal.

Records go to the journal directly, and the span gets a copy. So no sampler, span limit or
processor of the user's can cost the journal a step.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from opentelemetry import trace
from opentelemetry.context import Context
from opentelemetry.sdk.trace import ReadableSpan
from opentelemetry.trace import Span, SpanContext, Status, StatusCode

from agentlog import attributes as names
from agentlog import settings
from agentlog.capture import launch, listeners, otel_private, sessions
from agentlog.capture.crashes import failures
from agentlog.capture.crashes.control_flow import outcome_of
from agentlog.capture.export import withheld
from agentlog.capture.launch import OpenSession
from agentlog.capture.models import tool_requests
from agentlog.faults import contained
from agentlog.journal.records import End, Error, Failure, Outcome, Start
from agentlog.originals import time_ns
from agentlog.values import known_mark, redact_known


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
            ended=self.ended_at or at or time_ns(),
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
    hidden: withheld.Parts = frozenset()
    """What the user wanted kept off spans when it began."""

    def take_number(self) -> None:
        """Numbers a step that was begun without a number, and writes its start."""
        if not self.start.step:
            self.start.step = self.session.next_step()
            self.span.set_attribute(names.STEP, self.start.step)
            self.session.write(self.start)

    def outcome(self, error: BaseException | None) -> Outcome:
        """How the step ended, given what it raised. A failure is captured on the way."""
        is_plain_tool = self.start.tag == "tool" and not self.start.name.endswith(("__next__", "__anext__"))
        status = outcome_of(error, may_end_iteration=not is_plain_tool)
        if error is not None and status == "error":
            with contained("capturing an exception"):  # The step still ends.
                self.fail(failures.captured(error, span_started=self.start.at))
        return status

    def fail(self, captured: failures.Captured) -> None:
        self.note_failure(captured, self.span.get_span_context())
        if (self.hidden | settings.current().withheld) & withheld.CONTENT:
            captured.event = withheld.exception(captured.event)  # For the spans further out too.
        self.span.set_attribute(names.ERROR_TYPE, captured.event[names.EXCEPTION_TYPE])
        self.span.set_attributes(failures.span_attributes(captured.event))
        self.span.add_event(names.EXCEPTION_EVENT, captured.event, time_ns())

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
            attributes = {**(attributes or {}), names.STATUS: end.status}
            if hidden := self.hidden | settings.current().withheld:
                attributes = withheld.allowed(attributes, hidden, end.tag)
            if hidden != self.hidden and isinstance(span, ReadableSpan):
                # The switch was set while the step ran.
                started = span.attributes or {}
                kept = withheld.allowed(started, hidden, end.tag)
                otel_private.remove_attributes(span, [key for key in started if key not in kept])
            span.set_attributes(attributes)
            if self.known is not known_mark():
                # Its arguments may hold a secret that was only given away later.
                given = getattr(span, "attributes", {}).items()
                span.set_attributes({key: redact_known(text) for key, text in given if type(text) is str})
            if end.status == "error":
                span.set_status(Status(StatusCode.ERROR, self._reason(reason, hidden)))
            span.end(end.ended)

    def _reason(self, given: str | None, hidden: withheld.Parts) -> str | None:
        message = self.failure and self.failure.event[names.EXCEPTION_MESSAGE]
        if hidden & withheld.CONTENT or message == withheld.PLACEHOLDER:
            return withheld.PLACEHOLDER
        return failures.headline(self.failure.failure.error) if self.failure else given or self._reported
