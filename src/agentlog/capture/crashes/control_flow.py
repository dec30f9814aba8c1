"""Tells failures from exceptions that only steer the program."""

from __future__ import annotations

from agentlog.journal.records import Outcome

# By top-level package and class name, so that no framework is imported to ask.
STEERING: dict[tuple[str, str], Outcome] = {
    ("builtins", "StopIteration"): "ok",
    ("builtins", "StopAsyncIteration"): "ok",
    ("builtins", "GeneratorExit"): "cancelled",
    ("builtins", "KeyboardInterrupt"): "cancelled",
    ("asyncio", "CancelledError"): "cancelled",
    ("concurrent", "CancelledError"): "cancelled",
    ("greenlet", "GreenletExit"): "cancelled",
    ("trio", "Cancelled"): "cancelled",
    ("langgraph", "GraphBubbleUp"): "ok",
    ("workflows", "WaitingForEvent"): "ok",
    ("workflows", "WorkflowCancelledByUser"): "cancelled",
    ("unittest", "SkipTest"): "ok",
    ("_pytest", "XFailed"): "ok",
    ("_pytest", "Skipped"): "ok",
    ("builtins", "Skipped"): "ok",  # pytest gives its outcomes this module
}


def outcome_of(error: BaseException | None, *, may_end_iteration: bool = True) -> Outcome:
    """Where no loop can be waiting for it, a StopIteration is a `next()` that found nothing."""
    if error is None:
        return "ok"
    if not may_end_iteration and isinstance(error, StopIteration | StopAsyncIteration):
        return "error"
    if isinstance(error, SystemExit):
        return "ok" if error.code is None or error.code == 0 else "error"
    if isinstance(error, BaseExceptionGroup):
        return "error" if "error" in map(outcome_of, error.exceptions) else "cancelled"
    for kind in type(error).__mro__:
        if outcome := STEERING.get((str(kind.__module__).partition(".")[0], kind.__name__)):
            return outcome
    return "error"
