"""What an investigation starts from."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from agentlog.analysis.failures import Incident
from agentlog.journal.recording import EXIT_FACT, Recording, SessionLog, Step
from agentlog.short_text import clip
from agentlog.values import Value


@dataclass(frozen=True, slots=True)
class Symptom:
    kind: Literal["exception", "ending", "outcome", "value"]
    text: str = ""
    """What happened, for all kinds but an exception."""
    incident: Incident | None = None
    values: dict[str, Value] = field(default_factory=dict)
    """Of an outcome or a value: what is wrong, by the name to show. Their origins start the trail."""


def symptom_of(recording: Recording, failures: list[Incident]) -> Symptom | None:
    """The failure that ended the run; else how it ended, if badly; else a failure that still stands."""
    failures = [one for one in failures if not (one.was_retried or one.is_a_result)]
    lead = next(iter(failures), None)
    if ending := None if lead and lead.ended_run else bad_ending(recording.session):
        # A failed test or worker explains an exit code, and a server is stopped by a signal as a rule.
        is_cut_short = any(step.end is None for step in recording.steps)
        if lead is None or lead.was_handled or is_cut_short:
            return Symptom("ending", ending)
    lead = next((one for one in failures if not _was_worked_around(one, recording)), None)
    return Symptom("exception", incident=lead) if lead else None


def bad_ending(log: SessionLog) -> str | None:
    """How the run ended, unless it ended well or has not."""
    closed = log.closed
    if closed is None:
        return None if log.alive else "the process is gone and did not close its session"
    if closed.timeout is not None:
        return f"stopped at the timeout of {closed.timeout:g} s"
    if closed.signal:
        return f"killed by {clip(closed.signal, 20)}"
    return f"exit code {closed.exit_code}{_how_exited(log, closed.exit_code)}" if closed.exit_code else None


def _how_exited(log: SessionLog, code: int) -> str:
    for fact in log.facts:
        if fact.name == EXIT_FACT and type(fact.value) is dict and fact.value.get("code") == code:
            at, message = (clip(str(fact.value.get(key, "")), 120) for key in ("at", "message"))
            return (at and f" at {at}") + (message and f": {message}")
    return ""


def next_tool_that_worked(failed: Step, steps: list[Step]) -> Step | None:
    """Of a tool call that a model asked for: a later one, which shows that the model found another way."""
    if "asked_by" not in failed.fields:
        return None
    later = (step for step in reversed(steps) if step.started > failed.started and step.status == "ok")
    others = (step for step in later if step.tag == "tool" and step.session is failed.session)
    asker = failed.fields["asked_by"]
    return next((step for step in others if step.fields.get("asked_by", asker) != asker), None)


def _was_worked_around(incident: Incident, recording: Recording) -> bool:
    return incident.was_handled and any(
        next_tool_that_worked(step, recording.steps) for step in incident.crossed
    )
