"""Ends a step: writes its last record, and gives it to listeners as a reader of the journal would see it."""

from __future__ import annotations

from agentlog.capture import sessions
from agentlog.capture.state import recorder
from agentlog.capture.state.open_step import OpenStep, SentRequest
from agentlog.faults import contained
from agentlog.journal.parts import PartTable
from agentlog.journal.recording import SessionLog, Step
from agentlog.journal.records import End, Request
from agentlog.originals import time_ns
from agentlog.values import redact_text

WAIT_SECONDS = 5


def end_step(step: OpenStep, end: End) -> None:
    step.is_finished = True
    # After a fork, steps that were in flight are the parent's to end.
    if sessions.is_of_this_process(step.session):
        if recorder.state.listeners:
            _write_and_notify(step, end)
        else:
            step.session.write(end)
        if on_end := step.on_end:
            on_end()
        if end.status == "error" and end.tag != "error":
            recorder.state.announce("failed")


def _write_and_notify(ended: OpenStep, end: End) -> None:
    """One step at a time, so that a listener needs no lock, and `told` gives readers the same order."""
    lock = recorder.state.listener_lock
    # A user's tracer may be waiting for this very thread.
    is_locked = lock.acquire(timeout=WAIT_SECONDS)
    try:
        end.told = time_ns()
        ended.session.write(end)
        with contained("passing on a step"):
            step = _as_recorded(ended)
            step.end, step.failure = end, ended.failure.failure if ended.failure else ended.reported
            if ended.sent is not None:
                _add_request(step, ended.sent)
            for listener in list(recorder.state.listeners):
                with contained("passing on a step"):
                    listener(step)
    finally:
        ended.sent = None
        if is_locked:
            lock.release()


def _as_recorded(innermost: OpenStep) -> Step:
    log = SessionLog(innermost.session.info, alive=True)
    step = inner = Step(log, innermost.start)
    outer = innermost.parent
    while outer is not None:
        if outer.session.info is not log.info:
            log = SessionLog(outer.session.info, alive=True)
        inner.parent = Step(log, outer.start)
        inner, outer = inner.parent, outer.parent
    return step


def _add_request(step: Step, sent: SentRequest) -> None:
    step.request = Request(span=step.first.span, format=sent.format)
    body = {redact_text(key): raw for key, raw in sent.fields.items()}
    parts = PartTable().store(step.request, body, sent.redact)
    step.request_parts = {part.id: part for part in parts}
