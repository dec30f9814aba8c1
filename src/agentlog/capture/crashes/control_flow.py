"""Tells failures from exceptions that only steer the program."""

from __future__ import annotations

import re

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
    ("minisweagent", "UserInterruption"): "cancelled",
    ("pydantic_ai", "CallDeferred"): "ok",
    ("pydantic_ai", "ApprovalRequired"): "ok",
    ("celery", "Ignore"): "ok",
    ("unittest", "SkipTest"): "ok",
    ("_pytest", "XFailed"): "ok",
    ("_pytest", "Skipped"): "ok",
    ("builtins", "Skipped"): "ok",  # pytest gives its outcomes this module
}
# An agent's loop may end by its own exception, such as mini-swe-agent's `Submitted`. Only the name says so.
_SAYS_SUCCESS = re.compile(
    "((Agent|Task|Run|Episode|Job|Work|All|Goal)?(Submitted|Done|Finish(ed)?|Completed?|Success|Succeeded|Solved)"
    "|Final(Answer|Result|Response)|(Answer|Solution|Verdict|Goal)(Ready|Found|Reached|Submitted)"
    "|(Return|Respond|Reply)ToUser|(Stop|Exit|End)(Agent|AgentRun|Run|Episode|Loop|Conversation))"
    "(Exception|Signal|Interrupt)?"
    "|(Agent)?Hand[Oo](ff|ver)(Request(ed)?|Signal)?|(Run|Episode|Game|Conversation)Over"
    "|TerminateTaskGroup|EndCall"
)
_COMMAND_LIBRARIES = ("click", "typer", "asyncclick")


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
        package = str(kind.__module__).partition(".")[0]
        if outcome := STEERING.get((package, kind.__name__)):
            return outcome
        if kind.__name__ == "Exit" and package in _COMMAND_LIBRARIES:
            return "ok" if getattr(error, "exit_code", 1) == 0 else "error"
    return "ok" if _SAYS_SUCCESS.fullmatch(type(error).__name__) else "error"
