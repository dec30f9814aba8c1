"""A pool's task belongs where it was submitted, and its failure is recorded even if nobody asks for it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from opentelemetry.trace import SpanContext, TraceFlags

from agentlog.capture import carrying, launch, steps, switch
from agentlog.capture.crashes import surfacing
from agentlog.faults import contained
from agentlog_instrumentors.patches import Args, Kwargs


def submit(wrapped: Callable[..., Any], pool: object, args: Args, kwargs: Kwargs) -> Any:
    with contained("following a pool's task"):
        # Our compiled dependencies cannot be loaded in a subinterpreter.
        if not any(kind.__name__ == "InterpreterPoolExecutor" for kind in type(pool).__mro__):
            if args:
                args = (_Task(args[0], steps.here()), *args[1:])
            elif "func" in kwargs:
                kwargs = {**kwargs, "func": _Task(kwargs["func"], steps.here())}
    return wrapped(*args, **kwargs)


class _Task:
    def __init__(self, function: Callable[..., Any], place: carrying.Place) -> None:
        self._function = function
        self._place = place

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        token = carrying.of_task.set(self._place)
        try:
            return self._function(*args, **kwargs)
        except BaseException as error:
            if surfacing.involves_the_program(error):
                surfacing.report(error, surfacing.IN_A_POOL)
            raise
        finally:
            carrying.of_task.reset(token)

    def __reduce__(self) -> tuple[Callable[..., Any], tuple[Any, ...]]:
        span = self._place.span
        return _arrive, (self._function, span.trace_id, span.span_id, int(span.trace_flags))


def _arrive(function: Callable[..., Any], trace_id: int, span_id: int, flags: int) -> Callable[..., Any]:
    """Rebuilds a task in a worker process."""
    if not switch.on:
        return function
    span = SpanContext(trace_id, span_id, True, TraceFlags(flags))
    step = steps.elsewhere(span, launch.own_session()) if span.is_valid else None
    return _Task(function, carrying.Place(None, step, span))
