"""Calls that a failure does not come out of, though it reports that they did not finish."""

from __future__ import annotations

import re

from agentlog.analysis.failures import Incident, errors_in
from agentlog.analysis.findings import Finding
from agentlog.journal.recording import Step

NEWEST_STEPS = 300

_OF_A_DEAD_WORKER = ("BrokenProcessPool", "TerminatedWorkerError", "WorkerLostError")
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

    def is_meant(step: Step) -> bool:
        words = step.session.info.command[1:]
        is_its_command = words and all(word.rpartition("/")[2] in said[0] for word in words)
        return bool(is_its_command) or step.parent in incident.all_steps

    elsewhere = (one for one in unfinished if one not in around and one.session.info.process != here)
    return [one for one in elsewhere if not said or is_meant(one)]


def is_of_a_pool(incident: Incident) -> bool:
    """A pool ends all its workers when one dies, and that one may have been in no step."""
    return any(one.type in _OF_A_DEAD_WORKER for one in errors_in(incident.failure.error))


def outlasted_the_wait(incident: Incident, steps: list[Step]) -> Finding | None:
    """A thread cannot be cancelled, so the call that the program stopped waiting for goes on unharmed."""
    seconds = _seconds_waited(incident)
    calls = [step for step in steps[-NEWEST_STEPS:] if step.tag in ("tool", "llm")] if seconds else []
    if not calls or (last := calls.pop()).status not in ("ok", "incomplete", "running"):
        return None
    if any(one.end is None or one.end.ended > last.started for one in calls):
        return None  # The program may have waited for that one.
    wait = seconds * 1e9
    if last.end and last.end.ended < max(last.started + wait, incident.failure.at - wait):
        return None  # It was quicker than that, or over before the wait began.
    text = f"{last.name} took longer than the {seconds:g} s that the program waits"
    return Finding(last, "never_returned", text)


def _seconds_waited(incident: Incident) -> float:
    error = incident.root_error
    raiser = error.frames[0] if error.type == "TimeoutError" and error.frames else None
    limit = (raiser.values | raiser.locals).get("timeout") if raiser and not raiser.own else None
    return limit.data if limit and isinstance(limit.data, int | float) else 0
