"""A step in flight, whoever made its span, and a position among such steps."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, NamedTuple

from msgspec import Raw

from agentlog import attributes as names
from agentlog.capture.same_call import CallSpan
from agentlog.capture.state.captured_failure import Captured
from agentlog.capture.state.open_session import OpenSession
from agentlog.journal.parts import Redactor
from agentlog.journal.records import End, Failure, Outcome, Start
from agentlog.originals import time_ns

if TYPE_CHECKING:
    from opentelemetry.trace import Span, SpanContext


class SentRequest(NamedTuple):
    format: str
    fields: Mapping[str, Raw]
    """Not yet redacted."""
    redact: Redactor


class FunctionRun:
    """A framework's call of a tool's own code. It is held only until the tool's step ends."""

    has_ended = False
    result: object = None
    error: BaseException | None = None


class OpenStep:
    subject: str | None = None
    """The model call or tool that it stands for."""
    sources: tuple[str, ...] = (names.SCOPE,)
    """The instrumentations that have made a span for it."""
    model = ""
    providers: frozenset[str] = frozenset()
    """Of a model call that another instrumentation began: whom its span says that it calls, if it does."""
    other_spans: tuple[str, ...] = ()
    """Of a tool: the spans inside its own that stand for the same call."""
    is_on_wire = False
    is_replaceable = False
    """A step of the same call that starts directly inside it takes its place."""
    is_replaced = False
    is_running_call = False
    """A wrapped function, which unlike a block cannot be suspended while it is current."""
    left_behind_under: Span | None = None
    """Set if it ended while still current somewhere: the span that was current there before it."""
    ended_at: int | None = None
    mark: Callable[[str], None] | None = None
    """Records on its span which other span took its place."""
    on_end: Callable[[], None] | None = None
    sent: SentRequest | None = None
    """Kept until it ends, and only while someone listens."""
    reported: Failure | None = None
    """A failure that came as data."""
    is_answerable = False
    """Of a tool: a replay can stand in for its code."""
    function: FunctionRun | None = None

    def __init__(self, session: OpenSession, start: Start, parent: OpenStep | None) -> None:
        self.session = session
        self.start = start
        self.began = start.at
        """Its own time, which stays when it takes over an outer step's."""
        self.parent = parent
        self.failure: Captured | None = None
        self.is_finished = False
        self.model_calls_inside: tuple[str, ...] = ()
        """The operations, such as "chat", of model calls that were recorded under this step."""

    @property
    def call_span(self) -> CallSpan:
        return CallSpan(self.subject, self.sources)

    def note_model_call(self, operation: str) -> None:
        """Tells the steps around this one, so that none of them counts the same call again."""
        step = self.parent
        while step is not None and operation not in step.model_calls_inside:
            step.model_calls_inside += (operation,)
            step = step.parent

    def note_failure(self, captured: Captured, span: SpanContext) -> None:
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
            other_spans=self.other_spans,
        )


class Position(NamedTuple):
    """Where work was handed to another thread, task or process."""

    session: OpenSession | None
    step: OpenStep | None
    span: SpanContext
