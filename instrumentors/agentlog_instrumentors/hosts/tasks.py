"""Failures of asyncio tasks that nobody awaits, and of callbacks."""

from __future__ import annotations

import weakref
from collections.abc import Callable
from typing import Any

from agentlog.capture import carrying, finalizers, launch, steps
from agentlog.capture.crashes import surfacing
from agentlog.faults import contained
from agentlog_instrumentors.patches import Args, Kwargs

UNAWAITED = "in a task"

_started_at: weakref.WeakKeyDictionary[Any, carrying.Place] = weakref.WeakKeyDictionary()
_reported: set[int] = set()
"""The ids of exceptions that were reported early, until asyncio itself gets to them."""


def create_task(wrapped: Callable[..., Any], loop: object, args: Args, kwargs: Kwargs) -> Any:
    task = wrapped(*args, **kwargs)
    with contained("following a task"):
        _started_at[task] = steps.here()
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


def _report(error: BaseException | None, place: carrying.Place | None) -> None:
    with finalizers.set_if_safe(carrying.of_task, place):
        surfacing.report(error, UNAWAITED)


launch.before_close.insert(0, _report_unretrieved)
