"""The span that stands for a session, and is the parent of its steps that have no other.

It is never made current, so the program's own context stays as it is. Until the session ends only its ids
exist, so it costs no SDK span where nothing is exported.
"""

from __future__ import annotations

import atexit
from _blake2 import blake2b  # `hashlib` is slow to import, and tests mock it.
from typing import Any

from opentelemetry import context, trace
from opentelemetry.context import Context
from opentelemetry.sdk import trace as sdk
from opentelemetry.sdk.trace.sampling import Decision
from opentelemetry.trace import INVALID_SPAN_CONTEXT, SpanContext

from agentlog.capture import lifecycle, propagation, sessions, withheld
from agentlog.capture.provider import session_summary, tracers
from agentlog.capture.state import recorder
from agentlog.capture.state.open_session import OpenSession
from agentlog.faults import contained
from agentlog.journal import segments, store
from agentlog.lock import step_lock
from agentlog.originals import os, time_ns

MAX_STEPS_IN_A_TRACE = 5_000
MAX_OPEN = 1_000
"""Beyond this many, the oldest is ended: a program need not call `end_session`."""


class SessionSpan(trace.NonRecordingSpan):
    is_used = False
    is_passed_on = False
    """To a child process, which may never record a step."""
    is_ended = False
    is_sent_elsewhere = False
    """It is the span that started this process. A process has none of its own, as pools kill theirs."""
    size = 0
    """Of a trace's root: how many steps the trace has."""
    tracer: trace.Tracer | None = None
    """The one whose sampler decided on it."""

    def __init__(self, session: OpenSession, ids: SpanContext, parent: trace.Span | None = None) -> None:
        super().__init__(ids)
        self.session, self.parent, self.started = session, parent, session.info.started
        self.root: SessionSpan = parent.root if isinstance(parent, SessionSpan) else self
        self.link: SessionSpan | None = None
        self.inner: dict[SessionSpan, None] = {}

    def finish(self) -> None:
        with contained("ending a session's span"):
            with step_lock:
                was_ended, self.is_ended = self.is_ended, True
                recorder.state.providers.open_spans.pop(self, None)
            if was_ended or not sessions.is_of_this_process(self.session):
                return
            for inner in list(self.inner):
                inner.finish()
            if isinstance(self.parent, SessionSpan):
                self.parent.inner.pop(self, None)
            provider = recorder.state.providers.serving
            if isinstance(provider, sdk.TracerProvider) and tracers.is_exporting():
                if self.is_passed_on and not self.is_used and _have_others_written():
                    _use(self)
                if self.is_used and _decided(self).get_span_context().trace_flags.sampled:
                    self._send(provider)

    def _send(self, provider: sdk.TracerProvider) -> None:
        summary = session_summary.of(self.session)
        span = tracers.fixed_tracer(provider, self.get_span_context()).start_span(
            summary.name,
            _holding(self.parent),
            attributes=tracers.fitted(summary.attributes),
            links=[trace.Link(self.link.get_span_context())] if self.link else (),
            start_time=self.started,
        )
        span.set_status(summary.status)
        span.end(time_ns())


def parent_of_step(session: OpenSession, within: Context) -> Context:
    """`within`, with the session's span if it has none."""
    if not trace.get_current_span(within).get_span_context().is_valid and (span := _current(session)):
        if not span.is_used:
            _use(span)
        within = trace.set_span_in_context(span, within)
    if session.span is not None:
        session.span.root.size += 1
    return within


def parent_of_foreign_span(given: Context | None, kind: trace.SpanKind) -> Context | None:
    """For a span that records only because the private provider stands in for the missing global one."""
    within = context.get_current() if given is None else given
    if trace.get_current_span(within).get_span_context().is_valid or withheld.is_suppressed(within):
        return given
    inherited = propagation.inherited_position()
    session = sessions.current(inherited)
    if kind in (trace.SpanKind.SERVER, trace.SpanKind.CONSUMER) and not session.info.is_request:
        return given  # A request or a message that arrives is a trace of its own.
    if inherited.step is not None:
        return trace.set_span_in_context(trace.NonRecordingSpan(inherited.span), within)
    return parent_of_step(session, within)


def parent_of_child_process() -> SpanContext:
    ids = trace.get_current_span().get_span_context()
    if ids.is_valid or (ids := propagation.inherited_position().span).is_valid:
        recorder.state.providers.has_placed_a_child = True
        return ids
    if (span := _current(sessions.current())) is None:
        return INVALID_SPAN_CONTEXT
    span.is_passed_on = True
    return span.get_span_context()


def finish_all() -> None:
    known, own = recorder.state.providers, lifecycle.own_session()
    # A process that was started past our hooks, as by `os.system`, takes the run's span as its parent.
    if own.info.root and not known.has_placed_a_child and tracers.is_exporting() and (span := _current(own)):
        span.is_passed_on = True
    for span in reversed(list(known.open_spans)):
        span.finish()


def finish_for_another_process(session: OpenSession, traces_of_steps: list[str]) -> None:
    """A trace that grew too long got its root at that time."""
    if span := _current(session):
        size = traces_of_steps.count(f"{span.get_span_context().trace_id:032x}")
        span.is_used = 0 < size < MAX_STEPS_IN_A_TRACE
        span.finish()


def span_id_of(trace_id: int, session_id: str) -> int:
    """Derived, so that another process, or an import, can tell it without having seen the span."""
    return _digest(f"{trace_id:x} {session_id}", 8)


def _current(session: OpenSession) -> SessionSpan | None:
    """None under a provider that is not the SDK's, since we could not give the span its ids."""
    span: SessionSpan | None = session.span
    known = recorder.state.providers
    if span is not None and span.tracer is known.tracer is not None and span.root.size < MAX_STEPS_IN_A_TRACE:
        return span
    tracers.tracer()
    if known.tracer is None or not isinstance(known.serving, sdk.TracerProvider):
        return None
    if span is not None and span.root.size >= MAX_STEPS_IN_A_TRACE:
        span.root.finish()
    with step_lock:
        if session.span is span and (span is None or span.root.size >= MAX_STEPS_IN_A_TRACE):
            session.span = _begin(session, span)
    while len(known.open_spans) > MAX_OPEN:
        with step_lock:
            oldest = next(each for each in known.open_spans if each.session.outer is not None)
        oldest.finish()
    return session.span and _decided(session.span)


def _begin(session: OpenSession, full: SessionSpan | None) -> SessionSpan:
    """`full` is the session's last span, whose trace has grown too long."""
    outer = _current(session.outer) if session.outer else None
    if outer is not None and not _has_own_trace(session):
        span = _in_trace(session, outer.get_span_context().trace_id, outer)
        outer.inner[span] = None
    elif outer is not None or full is not None:
        span = _in_trace(session, tracers.new_trace_id(), None)
        span.link = full or outer
    else:
        span = _of_process(session)
    if full is not None:
        span.started, full.link = time_ns(), None  # Or each would keep all those before it alive.
    if tracers.is_exporting() or session.outer is None:
        recorder.state.providers.open_spans[span] = None
    return span


def _has_own_trace(session: OpenSession) -> bool:
    """A request, or a task or test that is not a part of another."""
    outer = session.outer
    while outer is not None and not outer.info.task:
        outer = outer.outer
    return session.info.is_request or (bool(session.info.task) and outer is None)


def _of_process(session: OpenSession) -> SessionSpan:
    journal, ids = recorder.state.journal, recorder.state.providers.process_parent
    if session.info.root or not (ids := ids or _remote(recorder.state.inherited_traceparent)).is_valid:
        caller = _remote(os.environ.get("TRACEPARENT", ""), os.environ.get("TRACESTATE", ""))
        # Every process of the run can work these ids out from the name of its folder.
        of_run = _digest(journal.launch.name, 16) if journal else tracers.new_trace_id()
        trace_id = caller.trace_id or of_run
        root_id = store.root_id(journal.launch) if journal else session.info.id
        parent = trace.NonRecordingSpan(caller) if caller.is_valid else None
        span = SessionSpan(session, SpanContext(trace_id, span_id_of(trace_id, root_id), False), parent)
        if session.info.root:
            return span
        ids = _decided(span).get_span_context()
    span = SessionSpan(session, ids)
    span.is_ended = span.is_sent_elsewhere = True
    return span


def _in_trace(session: OpenSession, trace_id: int, parent: trace.Span | None) -> SessionSpan:
    return SessionSpan(session, SpanContext(trace_id, span_id_of(trace_id, session.info.id), False), parent)


def _decided(span: SessionSpan) -> SessionSpan:
    """Asks the sampler, and asks again if the program has set a provider since."""
    known = recorder.state.providers
    if span.tracer is known.tracer or not isinstance(provider := known.serving, sdk.TracerProvider):
        return span
    span.tracer = known.tracer
    finish_before_shutdown(provider)
    if not span.is_sent_elsewhere:
        ids, parent = span.get_span_context(), span.parent
        within = _holding(_decided(parent) if isinstance(parent, SessionSpan) else parent)
        name, kind = session_summary.kind_of(span.session), trace.SpanKind.INTERNAL
        result = provider.sampler.should_sample(within, ids.trace_id, name, kind, {}, ())
        flags = trace.TraceFlags(int(result.decision is Decision.RECORD_AND_SAMPLE))
        trace.NonRecordingSpan.__init__(
            span, SpanContext(ids.trace_id, ids.span_id, False, flags, result.trace_state)
        )
    return span


def _use(span: SessionSpan) -> None:
    span.is_used = True
    for other in (span.parent, span.link):
        if isinstance(other, SessionSpan) and not other.is_used:
            _use(other)


def finish_before_shutdown(provider: trace.TracerProvider) -> None:
    """The program's provider is shut down before our own exit handler runs."""
    known = recorder.state.providers
    if (
        not isinstance(provider, sdk.TracerProvider)
        or provider is known.private
        or "shutdown" in vars(provider)
    ):
        return
    shutdown = provider.shutdown

    def finish_first() -> None:
        with contained("ending the sessions' spans"):
            if provider in (known.serving, known.chosen) and known is recorder.state.providers:
                finish_all()

    def finish_and_shut_down(*args: Any, **kwargs: Any) -> Any:
        finish_first()
        return shutdown(*args, **kwargs)

    vars(provider)["shutdown"] = finish_and_shut_down
    atexit.register(finish_first)


def _have_others_written() -> bool:
    journal = recorder.state.journal
    return journal is not None and any(
        segment.process not in ("", journal.presence.name) for segment in segments.of(journal.launch)
    )


def _remote(traceparent: str, tracestate: str = "") -> SpanContext:
    if not traceparent:
        return INVALID_SPAN_CONTEXT
    from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

    carrier = {"traceparent": traceparent.strip().strip("\"'").lower(), "tracestate": tracestate}
    return trace.get_current_span(TraceContextTextMapPropagator().extract(carrier)).get_span_context()


def _holding(span: trace.Span | None) -> Context:
    return Context() if span is None else trace.set_span_in_context(span, Context())


def _digest(text: str, size: int) -> int:
    return int.from_bytes(blake2b(text.encode(errors="replace"), digest_size=size).digest()) or 1
