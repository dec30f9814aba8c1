"""Tells a child process which session and step started it."""

from __future__ import annotations

import functools
import threading
from collections.abc import Callable, Mapping
from typing import Any

from agentlog.capture import lifecycle, sessions, steps
from agentlog.capture.provider import session_spans
from agentlog.capture.state import recorder
from agentlog.capture.switch import PARENT_VARIABLE
from agentlog.faults import contained
from agentlog.interrupts import atomic
from agentlog.originals import os
from agentlog_instrumentors.hosts import command_runs
from agentlog_instrumentors.patches import Args, Kwargs

_lock = threading.RLock()


def start(wrapped: Callable[..., Any], process: object, args: Args, kwargs: Kwargs) -> Any:
    # The process environment is the only way in that leaves the program's arguments as they are.
    with _lock:
        usual, parent = os.environ.get(PARENT_VARIABLE), _parent()
        if usual is None or parent in (None, usual):
            return wrapped(*args, **kwargs)
        os.putenv(PARENT_VARIABLE, parent or usual)
        try:
            return wrapped(*args, **kwargs)
        finally:
            os.putenv(PARENT_VARIABLE, usual)


def popen(wrapped: Callable[..., Any], process: object, args: Args, kwargs: Kwargs) -> Any:
    return command_runs.popen(functools.partial(_open_process, wrapped, process), process, args, kwargs)


def _open_process(wrapped: Callable[..., Any], process: object, /, *args: Any, **kwargs: Any) -> Any:
    given = kwargs.get("env")
    if not isinstance(given, Mapping):
        return start(wrapped, process, args, kwargs)
    if given.get(PARENT_VARIABLE, "") == os.environ.get(PARENT_VARIABLE) and (parent := _parent()):
        kwargs = {**kwargs, "env": {**given, PARENT_VARIABLE: parent}}
    return wrapped(*args, **kwargs)


def _parent() -> str | None:
    with contained("following a child process"):
        if recorder.state.journal is not None:
            session = sessions.current()
            if session.outer is not None and session.writer is not None:
                session.writer.begin()  # A reader finds the child through it.
            ids = session_spans.parent_of_child_process()
            traceparent = f"00-{ids.trace_id:032x}-{ids.span_id:016x}-{ids.trace_flags:02x}" * ids.is_valid
            return lifecycle.parent_reference(
                recorder.state.journal.launch, session.info.id, steps.current_span_id(), traceparent
            )
    return None


@atomic
def _after_fork() -> None:
    global _lock
    _lock = threading.RLock()


os.register_at_fork(after_in_child=_after_fork)
