"""A pool's task belongs where it was submitted, and its failure is recorded even if nobody asks for it."""

from __future__ import annotations

import _thread
from collections.abc import Callable
from typing import Any

from opentelemetry.trace import SpanContext, TraceFlags

from agentlog.capture import lanes, lifecycle, steps, switch
from agentlog.capture.crashes import error_steps
from agentlog.capture.state import recorder
from agentlog.capture.state.open_step import Position
from agentlog.faults import contained
from agentlog_instrumentors.patches import Args, Kwargs


def submit(wrapped: Callable[..., Any], pool: object, args: Args, kwargs: Kwargs) -> Any:
    with contained("following a pool's task"):
        # Our compiled dependencies cannot be loaded in a subinterpreter.
        if not any(kind.__name__ == "InterpreterPoolExecutor" for kind in type(pool).__mro__):
            if args:
                args = (_Task(args[0], steps.capture_position()), *args[1:])
            elif "func" in kwargs:
                kwargs = {**kwargs, "func": _Task(kwargs["func"], steps.capture_position())}
    return wrapped(*args, **kwargs)


class _Task:
    def __init__(self, function: Callable[..., Any], place: Position, lane: int | None = None) -> None:
        self._function = function
        self._place = place
        self._lane = lanes.current().next_for(function).id if lane is None else lane

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        token = recorder.state.task_position.set(self._place)
        lanes.of_pool_tasks[_thread.get_ident()] = lanes.Lane(self._lane)
        try:
            return self._function(*args, **kwargs)
        except BaseException as error:
            if error_steps.involves_the_program(error):
                error_steps.report(error, error_steps.IN_A_POOL)
            raise
        finally:
            lanes.of_pool_tasks.pop(_thread.get_ident(), None)
            recorder.state.task_position.reset(token)

    def __reduce__(self) -> tuple[Callable[..., Any], tuple[Any, ...]]:
        span = self._place.span
        return _arrive, (self._function, span.trace_id, span.span_id, int(span.trace_flags), self._lane)


def _arrive(
    function: Callable[..., Any], trace_id: int, span_id: int, flags: int, lane: int
) -> Callable[..., Any]:
    """Rebuilds a task in a worker process."""
    if not switch.on:
        return function
    span = SpanContext(trace_id, span_id, True, TraceFlags(flags))
    step = steps.remote_parent(span, lifecycle.own_session()) if span.is_valid else None
    return _Task(function, Position(None, step, span), lane)
