"""What an investigation starts from."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal

import msgspec

from agentlog.analysis.actions import has_failed
from agentlog.analysis.errors import failure_identity, is_of_parsing
from agentlog.analysis.failures import Incident
from agentlog.analysis.groups import Jobs
from agentlog.analysis.recovery import is_expected, next_call_that_worked, only_said_no
from agentlog.analysis.retries import Retries
from agentlog.analysis.second_tries import got_json_at_last
from agentlog.analysis.step_tree import lineage
from agentlog.analysis.tasks.task_list import Task, as_one_task
from agentlog.journal import results
from agentlog.journal.recording import EXIT_FACT, Recording, SessionLog, Step
from agentlog.journal.records import Flow, Frame, Verdict
from agentlog.short_text import clip, compact
from agentlog.values import Value

_OF_FAILURES = re.compile(r"(?i)fail|error|could ?n|can ?not|unable")


@dataclass(frozen=True, slots=True)
class Symptom:
    kind: Literal["exception", "ending", "outcome", "value"]
    text: str = ""
    """What happened, for all kinds but an exception."""
    incident: Incident | None = None
    values: dict[str, Value] = field(default_factory=dict)
    """Of all but an exception: what is wrong, by the name to show. Their origins start the trail."""
    flows: dict[str, Flow] = field(default_factory=dict)
    """What the source says of where those came from."""
    task: Task | None = None
    """Whose outcome it is."""

    @property
    def step(self) -> Step | None:
        return self.task.outcome_step if self.task else None


def symptom_of(recording: Recording, failures: list[Incident], example: Task | None = None) -> Symptom | None:
    """The failure that ended the run; else a failed outcome; else a bad ending; else a failure that stands.

    `example` is the failed task that stands for the others.
    """
    failures = [one for one in failures if not (one.was_retried or one.is_a_result or did_no_harm(one))]
    lead = next(iter(failures), None)
    task = example or (recording.session.outcome and as_one_task(recording))
    is_over = (lead and lead.ended_run) or recording.session.was_stopped
    if task and task.passed is False and not is_over and (own := _of_task(task, failures)):
        return own
    if ending := None if lead and lead.ended_run else bad_ending(recording.session):
        # A failed test or worker explains an exit code, and a server is stopped by a signal as a rule.
        is_cut_short = any(step.end is None for step in recording.steps)
        if lead is None or lead.was_handled or (is_cut_short and lead.how != results.BEFORE_EXIT):
            return _ending(ending, recording.session)
    lead = next((one for one in failures if not was_provided_for(one, recording)), None)
    return Symptom("exception", incident=lead) if lead else None


def did_no_harm(incident: Incident) -> bool:
    """The program handled it, and the task passed."""
    log = incident.step.session
    if not (incident.was_handled and log.outcome and log.outcome.passed):
        return False
    return results.fatal_step(log, incident.crossed) is None


def outcome_text(outcome: Verdict) -> str:
    named = {"expected": outcome.expected, "got": outcome.got}
    facts = [f"{name} {_shown(value)}" for name, value in named.items() if value]
    facts += [f"score {outcome.score:g}"] if outcome.score is not None else []
    return ("passed" if outcome.passed else "failed") + (f" ({', '.join(facts)})" if facts else "")


def _shown(value: Value) -> str:
    return clip("None" if value.d.get("t") == "NoneType" else compact(value.d.get("v", value.d)), 120)


def _ending(text: str, log: SessionLog) -> Symptom:
    """With the values that the program put into its reason to exit."""
    frames = frames_at_exit(log) if _exit_fact(log).get("message") else []
    if not frames:
        return Symptom("ending", text)
    return Symptom("ending", text, values=frames[0].values, flows=frames[0].flows)


def _of_task(task: Task, failures: list[Incident]) -> Symptom | None:
    outcome, fatal = task.log.outcome, results.fatal_step(task.log, task.steps)
    if fatal and fatal.failure:
        identity = failure_identity(fatal.failure.error)
        same = next((one for one in failures if failure_identity(one.failure.error) == identity), None)
        return Symptom("exception", incident=same) if same else None
    if outcome is None or outcome.passed:
        return None
    name = clip(task.name, 100) if task.log.info.task or task.log.info.agent else "the task"
    values = {"got": outcome.got} if outcome.got else {}
    return Symptom("outcome", f"{name} {outcome_text(outcome)}", values=values, task=task)


def bad_ending(log: SessionLog, *, with_place: bool = True) -> str | None:
    """How the run ended, unless it ended well or has not."""
    closed = log.closed
    if closed is None:
        return None if log.alive else "the process is gone and did not close its session"
    if closed.timeout is not None:
        return f"stopped at the timeout of {closed.timeout:g} s"
    if closed.signal:
        return f"killed by {clip(closed.signal, 20)}"
    if not closed.exit_code:
        return None
    fact = _exit_fact(log)
    at, message = (clip(str(fact.get(key, "")), 120) for key in ("at", "message"))
    how = (f" at {at}" if at and with_place else "") + (message and f": {message}")
    return f"exit code {closed.exit_code}{how}"


def own_reason_to_exit(log: SessionLog) -> str:
    """What the program said as it exited, unless that only reports other failures."""
    said = str(_exit_fact(log).get("message", ""))
    return "" if _OF_FAILURES.search(said) else said


def frames_at_exit(log: SessionLog) -> list[Frame]:
    """The program's own, if it chose to exit with a failing code."""
    with suppress(msgspec.ValidationError):
        return msgspec.convert(_exit_fact(log).get("frames", []), list[Frame])
    return []


def _exit_fact(log: SessionLog) -> dict[str, object]:
    found = (fact.value for fact in log.facts if fact.name == EXIT_FACT and type(fact.value) is dict)
    return next((one for one in found if log.closed and one.get("code") == log.closed.exit_code), {})


def got_over(failure: Incident, run: Recording) -> bool:
    """The same call worked later. Another will do for a model's, or after a `ModelRetry`."""
    asks_again = failure.root_error.type.endswith(("ModelRetry", "ToolRetryError"))
    may_be_replaced = asks_again or all(step.tag != "tool" for step in failure.all_steps)
    return failure.was_retried or (may_be_replaced and was_worked_around(failure, run))


def was_provided_for(incident: Incident, recording: Recording) -> bool:
    is_a_no = incident.was_handled and only_said_no(incident.innermost, Jobs(recording.steps))
    return is_a_no or was_worked_around(incident, recording)


def was_worked_around(incident: Incident, recording: Recording) -> bool:
    if incident.bare_status and len(incident.crossed) == 1 and results.is_a_bare_404(incident.innermost):
        return not any(outer.status == "error" for outer in lineage(incident.innermost.parent))
    if incident.how == "logged" and is_of_parsing(error := incident.failure.error):
        identity, reports = failure_identity(error), (one for one in recording.steps if one.tag == "error")
        alike = (one for one in reports if one.failure and failure_identity(one.failure.error) == identity)
        if all(got_json_at_last(one, recording.steps) for one in alike):
            return True
    steps, retries = incident.all_steps if incident.was_handled else [], Retries(recording.steps)
    # A tool logs its exception, and tells the model, which may find another way.
    around = incident.step.parent if incident.how == "logged" else None
    steps += [around] if around and "asked_by" in around.fields and has_failed(around) else []
    return any(
        is_expected(step) or next_call_that_worked(step, retries.jobs) or retries.may_have_been_retried(step)
        for step in steps
    )
