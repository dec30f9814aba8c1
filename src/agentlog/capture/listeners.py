"""Tells whoever listens of each step as it ends, in the form that the journal would give back."""

from __future__ import annotations

import threading
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from msgspec import Raw

from agentlog.faults import contained
from agentlog.interrupts import atomic
from agentlog.journal.parts import PartTable
from agentlog.journal.recording import SessionLog, Step
from agentlog.journal.records import End, Request
from agentlog.originals import os, time_ns
from agentlog.values import redact_text

if TYPE_CHECKING:
    from agentlog.capture.steps import OpenStep

Sent = tuple[str, Mapping[str, Raw]]
"""The format and the fields of a model call's request, not yet redacted."""
Listener = Callable[[Step], None]

WAIT_SECONDS = 5

registered: dict[Listener, None] = {}

_lock = threading.RLock()


def write_and_tell(ended: OpenStep, end: End) -> None:
    """One step at a time, so that a listener needs no lock, and `told` gives readers the same order."""
    lock = _lock
    # A user's tracer may be waiting for this very thread.
    is_locked = lock.acquire(timeout=WAIT_SECONDS)
    try:
        end.told = time_ns()
        ended.session.write(end)
        with contained("passing on a step"):
            step = _as_recorded(ended)
            step.end, step.failure = end, ended.failure.failure if ended.failure else ended.reported
            if ended.sent is not None:
                _add_request(step, *ended.sent)
            for listener in list(registered):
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


def _add_request(step: Step, form: str, fields: Mapping[str, Raw]) -> None:
    from agentlog.capture.models import model_content

    step.request = Request(span=step.first.span, format=form)
    body = {redact_text(key): raw for key, raw in fields.items()}
    parts = PartTable().store(step.request, body, model_content.request_part)
    step.request_parts = {part.id: part for part in parts}


@atomic
def _after_fork() -> None:
    global _lock
    _lock = threading.RLock()


os.register_at_fork(after_in_child=_after_fork)
