"""Failures of asyncio tasks that nobody awaits, and of callbacks."""

from __future__ import annotations

import weakref
from collections.abc import Callable
from types import CoroutineType
from typing import Any

from agentlog.capture import finalizers, lanes, steps
from agentlog.capture.crashes import error_steps
from agentlog.capture.state import recorder
from agentlog.capture.state.open_step import Position
from agentlog.faults import contained
from agentlog_instrumentors.gates import only_if
from agentlog_instrumentors.patches import Args, Kwargs

UNAWAITED = "in a task"

_started_at: weakref.WeakKeyDictionary[Any, Position] = weakref.WeakKeyDictionary()
_reported: set[int] = set()
"""The ids of exceptions that were reported early, until asyncio itself gets to them."""


def _is_followed(coroutine: object) -> bool:
    """aiohttp starts a task to send each request's body, and handles its errors."""
    return type(coroutine) is not CoroutineType or coroutine.__qualname__ != "ClientRequest.write_bytes"


@only_if(_is_followed, "coro")
def create_task(wrapped: Callable[..., Any], loop: object, args: Args, kwargs: Kwargs) -> Any:
    task = wrapped(*args, **kwargs)
    with contained("following a task"):
        _started_at[task] = steps.capture_position()
        lanes.of_workers[task] = lanes.current().next_for(args[0] if args else kwargs.get("coro"))
    return task


def call_exception_handler(wrapped: Callable[..., Any], loop: object, args: Args, kwargs: Kwargs) -> Any:
    with contained("recording a task's failure"):
        details = args[0] if args else kwargs["context"]
        task = details.get("future") or details.get("task")
        if id(details.get("exception")) in _reported:
            _reported.remove(id(details["exception"]))
        else:
            _report(details.get("exception"), _started_at.get(task) if task is not None else None)
    return wrapped(*args, **kwargs)


def close(wrapped: Callable[..., Any], loop: object, args: Args, kwargs: Kwargs) -> Any:
    with contained("recording a task's failure"):
        _report_unretrieved()
    return wrapped(*args, **kwargs)


def _report_unretrieved() -> None:
    """asyncio says so only when the task is collected, which may be after the journal has closed."""
    for reference in _started_at.keyrefs():
        task = reference()
        # `task.exception()` would mark it retrieved, and silence asyncio's own report.
        if task is not None and getattr(task, "_log_traceback", False) and not task.get_loop().is_running():
            _reported.add(id(getattr(task, "_exception", None)))
            _report(getattr(task, "_exception", None), _started_at.pop(task, None))


def _report(error: BaseException | None, place: Position | None) -> None:
    with finalizers.set_if_safe(recorder.state.task_position, place):
        error_steps.report(error, UNAWAITED)


recorder.state.before_close.insert(0, _report_unretrieved)
