"""`outcome`."""

from __future__ import annotations

from typing import SupportsFloat

from agentlog.capture import switch


def outcome(
    passed: object, *, score: SupportsFloat | None = None, expected: object = None, got: object = None
) -> None:
    """Say how the current session's task went. A failed outcome fails the session.

    It raises nothing, and leaves the exit code alone. Of several calls in one session, the last counts.

    Args:
        passed: Whether the task was done right.
        score: A number, if your grader gives one.
        expected: The right answer.
        got: The agent's answer. The context and `why` look for where it came from.

    Example:
        for name, question, answer in [("sum", "2 + 2", "4"), ("product", "2 * 3", "6")]:
            with agentlog.session("arithmetic", name):
                reply = "4"
                agentlog.outcome(reply == answer, expected=answer, got=reply)
    """
    if switch.on:
        from agentlog.capture import outcomes
        from agentlog.faults import contained

        with contained("recording an outcome"):
            outcomes.record(passed, score, expected, got)
