"""Failures that no span sees. Each opens a short span of its own; the hook that was there still runs."""

from __future__ import annotations

import functools
import sys
from types import TracebackType

from opentelemetry import trace

from agentlog.capture import failures, frames, launch, steps, switch
from agentlog.capture.control_flow import outcome_of
from agentlog.faults import contained


@functools.cache
def install() -> None:
    previous = sys.excepthook

    def excepthook(kind: type[BaseException], error: BaseException, traceback: TracebackType | None) -> None:
        try:
            if switch.on:
                report(error, "uncaught")
        finally:
            previous(kind, error, traceback)

    sys.excepthook = excepthook


def report_leaving_session(error: BaseException, session: launch.OpenSession) -> None:
    """A session that ends by an exception holds it, even if no step of its own saw it."""
    with contained("recording a failure"):
        began = session.info.started
        if outcome_of(error) == "error" and not failures.captured(error, span_started=began).is_journalled:
            report(error, "left session")


def report(error: BaseException, how: str) -> None:
    """`how` says where the failure surfaced; "uncaught" means that it ended the process."""
    with contained("recording a failure"):
        captured = failures.captured(error, span_started=0)
        within = None
        if captured.outermost and not trace.get_current_span().get_span_context().is_valid:
            # Stay in the trace that it came out of.
            within = trace.set_span_in_context(trace.NonRecordingSpan(captured.outermost))
        name = frames.type_name(error)
        step = steps.begin("error", name, span_name=f"{how} {name}", within=within, is_instant=True)
        step.fail(captured)
        end = step.ending("error")
        end.fields = {"how": how}
        step.finish(end)
        launch.announce("crashed" if how == "uncaught" else "failed")
