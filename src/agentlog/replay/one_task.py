"""A made test that judges one task. The whole program runs, and how its other tasks go does not count."""

from __future__ import annotations

from dataclasses import replace

from agentlog.analysis.investigation import Investigation
from agentlog.analysis.tasks.task_changes import deciding
from agentlog.analysis.tasks.task_list import Task, all_tries, as_one_task
from agentlog.journal import results
from agentlog.journal.recording import Recording, SessionLog, Step
from agentlog.replay.crashes import crashes_of
from agentlog.replay.outcome import Outcome
from agentlog.replay.script import Crash, JudgedTask, Script
from agentlog.views.comparison.task_report import result_text


def meant_by(run: Recording, session: SessionLog) -> Task | None:
    """The task that the session is or is inside. A run stands for the one that its context starts with."""
    tasks = all_tries(run)
    if session.info.root:
        symptom = Investigation(run).symptom
        failed = symptom and (symptom.step or (symptom.incident and symptom.incident.step))
        found = (task for task in tasks if task.log.outcome and task.passed is False and failed in task.steps)
        return next(found, None)
    name = session.info.id
    own = (task for task in tasks if task.log.info.id == name)
    around = (task for task in tasks if any(step.session.info.id == name for step in task.steps))
    task = next(own, None) or next(around, None)
    # A test or a request runs alone anyway, and has its own ending to be judged by.
    is_alone = task and (task.log.info.is_test or task.log.info.is_request)
    return None if task and is_alone and not (task.log.outcome and not task.log.outcome.passed) else task


def narrow(script: Script, steps: list[Step], run: Recording, task: Task) -> None:
    """`steps` has the step of each of the script's calls."""
    owners = {step: each for each in all_tries(run) for step in each.steps}
    for entry, step in zip(script.calls, steps, strict=True):
        owner = owners.get(step)
        if owner is None or owner.key != task.key:
            entry.is_optional, entry.task = True, owner.key if owner else None
    is_graded = task.log.outcome is not None
    has_raised = results.fatal_step(task.log, task.steps) is not None
    script.task = JudgedTask(
        key=task.key,
        has_outcome=is_graded or any(each.log.outcome and each.kind == task.kind for each in owners.values()),
        failure=result_text(task) if task.passed is False else None,
    )
    is_a_crash = task.passed is False and (has_raised or not is_graded)
    script.crash = next(iter(crashes_in(run, task)), None) if is_a_crash else None
    script.exit_code = script.timeout = None


def found_in(run: Recording, wanted: JudgedTask) -> Task | None:
    """That task in another run of the program."""
    tries = [task for task in all_tries(run) if task.key == wanted.key]
    if not tries:
        # It may be the only one now, and have no outcome to be known by.
        logs = [log for log in run.sessions.values() if (log.info.agent, log.info.task) == wanted.key]
        steps = results.steps_within(run)
        tries = [as_one_task(replace(run, session=log, steps=steps[log.info.id])) for log in logs]
    task = deciding(tries) if tries else None
    if task and task.passed and wanted.has_outcome and task.log.outcome is None:
        task.passed = None
    return task


def was_over_first(outcome: Outcome) -> bool:
    """The task came to its own end, so a later divergence is another task's affair."""
    task, divergence = outcome.task, outcome.divergence
    if task is None or divergence is None or task.passed is None:
        return False
    ended = task.log.outcome.at if task.log.outcome else task.log.closed and task.log.closed.at
    return bool(ended and ended < divergence.at)


def crashes_in(run: Recording, task: Task | None) -> list[Crash]:
    return crashes_of(replace(run, session=task.log, steps=task.steps)) if task else []
