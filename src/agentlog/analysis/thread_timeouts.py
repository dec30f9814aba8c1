"""Where a thread raises TimeoutError, asyncio raises a new one with its words, and none of its frames."""

from __future__ import annotations

from collections import deque

from agentlog.analysis.step_tree import lineage
from agentlog.journal.recording import Step
from agentlog.journal.records import Failure

_MOST_AT_ONCE = 100


def behind_asyncios_copies(failed: list[Step]) -> dict[str, Failure]:
    """The thread's own failure, by the id of its copy."""
    timeouts = [
        (step, step.failure) for step in failed if step.failure and step.failure.error.type == "TimeoutError"
    ]
    found: dict[str, Failure] = {}
    waiting: deque[tuple[Step, Failure]] = deque(maxlen=_MOST_AT_ONCE)
    for step, failure in sorted(timeouts, key=lambda pair: pair[1].at):
        if step.first.span != failure.span:
            continue  # It only passed through.
        if not any("await " in frame.code for frame in failure.error.frames[:1]):
            waiting.append((step, failure))
            continue
        for earlier, own in reversed(waiting):
            is_within = step in lineage(earlier) or step.parent is earlier.parent
            if is_within and earlier.session is step.session and own.error.message == failure.error.message:
                found[failure.id] = own
                waiting.remove((earlier, own))
                break
    return found
