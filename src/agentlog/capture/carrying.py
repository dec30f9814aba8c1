"""Carries the session and the enclosing step into other threads and processes.

The program's OpenTelemetry context is left alone, so its own spans keep the parents that they had.
"""

from __future__ import annotations

import threading
import weakref
from contextvars import ContextVar
from typing import TYPE_CHECKING, NamedTuple

from opentelemetry.trace import SpanContext

if TYPE_CHECKING:
    from agentlog.capture.launch import OpenSession
    from agentlog.capture.steps import OpenStep


class Place(NamedTuple):
    """Where work was handed over."""

    session: OpenSession | None
    step: OpenStep | None
    span: SpanContext


of_task: ContextVar[Place | None] = ContextVar("agentlog_carried", default=None)
of_thread: weakref.WeakKeyDictionary[threading.Thread, Place] = weakref.WeakKeyDictionary()

NOWHERE = Place(None, None, SpanContext(0, 0, False))


def place() -> Place:
    carried = of_task.get()
    if carried is None and of_thread:
        carried = of_thread.get(threading.current_thread())
        # A worker thread outlives the step that happened to start it.
        if carried is not None and carried.step is not None and carried.step.is_finished:
            return NOWHERE._replace(session=carried.session)
    return carried or NOWHERE
