"""Carries the session and the enclosing step into other threads and processes.

The program's OpenTelemetry context is left alone, so its own spans keep the parents that they had.
"""

from __future__ import annotations

import threading

from opentelemetry.trace import SpanContext

from agentlog.capture.state import recorder
from agentlog.capture.state.open_step import Position

NOWHERE = Position(None, None, SpanContext(0, 0, False))


def inherited_position() -> Position:
    """Where the running task or thread was handed its work."""
    state = recorder.state
    position = state.task_position.get()
    if position is None and state.thread_positions:
        position = state.thread_positions.get(threading.current_thread())
        # A worker thread outlives the step that happened to start it.
        if position is not None and position.step is not None and position.step.is_finished:
            return NOWHERE._replace(session=position.session)
    return position or NOWHERE
