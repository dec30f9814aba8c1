"""Calls that a failure does not come out of, though it reports that they did not finish."""

from __future__ import annotations

import re

from agentlog.analysis.errors import errors_in
from agentlog.analysis.failures import Incident
from agentlog.analysis.findings import Finding
from agentlog.journal.recording import Recording, Step
from agentlog.journal.records import Error

NEWEST_STEPS = 300

_OF_A_DEAD_WORKER = ("BrokenProcessPool", "TerminatedWorkerError", "WorkerLostError")
_WAITS = re.compile(
    r"(?:^|/)(?:selectors|socket|ssl)\.py:|(?:^|/)(?:asyncio|trio|uvloop|httpcore\w*|gevent)/"
)
_OF_A_DEAD_PROCESS = re.compile(r"^(?:TimeoutExpired|ConnectionClosedError):|died with <Signals")


def cut_off_by(incident: Incident, steps: list[Step]) -> list[Step]:
    """If it says that a worker or child process died: the innermost steps that were open there."""
    errors = errors_in(incident.failure.error)
    said = [one.message for one in errors if _OF_A_DEAD_PROCESS.search(f"{one.type}: {one.message[-200:]}")]
    if not (said or is_of_a_pool(incident)):
        return []
    here, moment = incident.step.session.info.process, incident.failure.at
    unfinished = [one for one in steps if one.end is None and one.started < moment]
    around = {one.parent for one in unfinished}
    elsewhere = (one for one in unfinished if one not in around and one.session.info.process != here)
    return [
        one
        for one in elsewhere
        if not said or is_of_its_command(said[0], one) or one.parent in incident.all_steps
    ]


def is_of_its_command(message: str, step: Step) -> bool:
    """The message has the arguments with which the step's process was started."""
    words = [re.escape(word.rpartition("/")[2]) for word in step.session.command[1:]]
    return bool(words) and all(re.search(rf"(?<![\w-]){word}(?![\w-])", message) for word in words)


def is_of_a_pool(incident: Incident) -> bool:
    """A pool ends all its workers when one dies, and that one may have been in no step."""
    return any(one.type in _OF_A_DEAD_WORKER for one in errors_in(incident.failure.error))


def busy_elsewhere(call: Step, run: Recording) -> str | None:
    """Where the main thread was at the timeout, if no thread was in the call or waiting for it."""
    dumps = (one["threads"] for one in run.facts("stacks") if one["pid"] == call.session.info.pid)
    stacks: list[list[str]] = [thread["stack"] for thread in next(dumps, ())]
    if not stacks or any(_WAITS.search(stack[0]) for stack in stacks):
        return None
    if call.tag == "tool":
        own = {one.get("coroutine") for one in run.facts("tool") if one.get("name") == call.name} - {None}
        if not own or any(frame.rpartition(" ")[2] in own for stack in stacks for frame in stack):
            return None
    return stacks[-1][0]


def outlasted_the_wait(incident: Incident, steps: list[Step]) -> Finding | None:
    """The call that the program stopped waiting for."""
    error = incident.root_error
    if error.type not in ("TimeoutError", "WorkflowTimeoutError"):
        return None
    calls = [step for step in steps[-NEWEST_STEPS:] if step.tag in ("tool", "llm")]
    is_of_a_task = error.type != "TimeoutError" or (error.cause and error.cause.type == "CancelledError")
    return (_cancelled(calls) if is_of_a_task else None) or _left_running(incident, calls)


def _cancelled(calls: list[Step]) -> Finding | None:
    """A deadline for many calls cancels whichever is running, so that one must also be far the slowest."""
    around = {step.parent for step in calls}
    by_time = sorted((step for step in calls if step not in around), key=lambda step: step.ms or 0)
    if not by_time or (slowest := by_time.pop()).status != "cancelled":
        return None
    if slowest.end and any(one.started > slowest.end.ended for one in calls):
        return None  # The program went on after that timeout.
    if any(one.status == "cancelled" or 2 * (one.ms or 0) > (slowest.ms or 0) for one in by_time):
        return None
    text = (
        f"{slowest.name} had not returned after {(slowest.ms or 0) / 1_000:.1f} s, when the program gave up"
    )
    return Finding(slowest, "never_returned", text)


def _left_running(incident: Incident, calls: list[Step]) -> Finding | None:
    """A thread cannot be cancelled, so its call goes on unharmed."""
    seconds = _seconds_waited(incident.root_error)
    if not (seconds and calls) or (last := calls.pop()).status not in ("ok", "incomplete", "running"):
        return None
    if any(one.end is None or one.end.ended > last.started for one in calls):
        return None  # The program may have waited for that one.
    wait = seconds * 1e9
    if last.end and last.end.ended < max(last.started + wait, incident.failure.at - wait):
        return None  # It was quicker than that, or over before the wait began.
    text = f"{last.name} took longer than the {seconds:g} s that the program waits"
    return Finding(last, "never_returned", text)


def _seconds_waited(error: Error) -> float:
    raiser = next(iter(error.frames), None)
    limit = (raiser.values | raiser.locals).get("timeout") if raiser and not raiser.own else None
    return limit.data if limit and isinstance(limit.data, int | float) else 0
