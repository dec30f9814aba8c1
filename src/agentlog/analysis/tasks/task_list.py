"""The tasks of a run: its tests, its web requests, its sessions with an outcome, and others of their kind."""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import dataclass, field

from agentlog.analysis.errors import errors_in, gist, is_on_purpose
from agentlog.analysis.retries import restarted
from agentlog.journal import results, suites
from agentlog.journal.recording import Recording, SessionLog, Step
from agentlog.journal.records import Session

Key = tuple[str, str]
"""An agent and a task, by which the tasks of two runs are paired."""

MANY = 5

_NUMBER = re.compile(r"\d+")


@dataclass(slots=True, eq=False)
class Task:
    log: SessionLog
    steps: list[Step] = field(default_factory=list)
    """Those of the sessions inside it too, unless they are tasks themselves."""
    passed: bool | None = None
    """None if it still runs, was skipped, or has no outcome where others of its agent do."""
    is_earlier_try: bool = False
    """The test or task was run again, and that try counts."""

    @property
    def key(self) -> Key:
        return self.log.info.agent or "", self.log.info.task or ""

    @property
    def name(self) -> str:
        return self.log.info.task or self.log.info.agent or self.log.info.id

    @property
    def kind(self) -> str:
        """Equal for tasks that can be compared with each other."""
        return _kind(self.log.info)

    @property
    def is_judged(self) -> bool:
        """An outcome, a test runner or an HTTP status says how it went. Any other has at best not crashed."""
        return bool(self.log.outcome or self.log.info.is_test or self.log.info.is_request)

    @property
    def is_flaky(self) -> bool:
        return bool(self.passed and self.log.info.attempt)

    @property
    def outcome_step(self) -> Step | None:
        own = (step for step in reversed(self.steps) if step.session is self.log)
        return next(filter(results.is_outcome, own), None)


def tasks_of(recording: Recording) -> list[Task]:
    """Oldest first, and of a task that was run again, its last try only."""
    return [task for task in all_tries(recording) if not task.is_earlier_try]


def all_tries(recording: Recording) -> list[Task]:
    """The recording's own session is among them only if it has an outcome and holds no task."""
    owners = _owners(recording)
    tasks = list(dict.fromkeys(owners.values()))
    for step in recording.steps if tasks else ():
        if task := owners.get(step.session.info.id):
            task.steps.append(step)
    graded = {task.kind for task in tasks if task.log.outcome}
    begun_again = restarted(recording) if tasks else set()
    latest: dict[tuple[str | None, Key], Task] = {}
    for task in tasks:
        info = task.log.info
        task.passed = results.has_passed(task.log, task.steps)
        if task.passed and task.kind in graded and not task.is_judged:
            task.passed = None
        task.is_earlier_try = task.log in begun_again
        if info.attempt and (earlier := latest.get((info.parent, task.key))):
            earlier.is_earlier_try = True
        latest[info.parent, task.key] = task
    tasks += _tests_without_sessions(recording)
    return tasks or ([as_one_task(recording)] if recording.session.outcome else [])


def is_worth_grouping(tasks: list[Task]) -> bool:
    """Whether some failed, and they were graded or are so many that the count is worth telling."""
    failed = [task for task in tasks if task.passed is False]
    if any(task.is_flaky for task in tasks):
        return True
    if any(task.log.outcome for task in tasks):
        return bool(failed)
    return len(tasks) >= MANY and (len(failed) > 1 or any(task.log.info.is_test for task in failed))


def as_one_task(recording: Recording) -> Task:
    return Task(recording.session, recording.steps, results.has_passed(recording.session, recording.steps))


def with_the_run(tasks: list[Task], run: Task) -> list[Task]:
    """It may have crashed outside its tasks. An exit code or a check only repeats their failure."""
    failed = [task for task in tasks if task.passed is False]
    has_own_failure = run.passed is False and (not failed or _crashed_apart_from(failed, run))
    is_missing = all(task.log is not run.log for task in tasks)
    return [*tasks, run] if is_missing and (has_own_failure or not tasks) else tasks


def _crashed_apart_from(failed: list[Task], run: Task) -> bool:
    last = results.fatal_step(run.log, run.steps)
    if not (last and last.failure and last.session is run.log) or is_on_purpose(last.failure.error):
        return False
    known = {gist(step.failure.error) for task in failed for step in task.steps if step.failure}
    return known.isdisjoint(map(gist, errors_in(last.failure.error)))


def _owners(recording: Recording) -> dict[str, Task]:
    """For each session that is a task or is inside one, that task."""
    logs = [log for log in recording.sessions.values() if log is not recording.session]
    judged = {log.info.id for log in logs if log.outcome or log.info.is_test or log.info.is_request}
    holders = set[str | None]()
    for log in reversed(logs):
        if log.info.id in judged or log.info.id in holders:
            holders.add(log.info.parent)
    graded = {_kind(log.info) for log in logs if log.outcome and log.info.agent}
    names: dict[str, set[Key]] = defaultdict(set)
    for log in logs:
        if log.info.task:
            names[_kind(log.info)].add((log.info.agent or "", log.info.task))
    owners: dict[str, Task] = {}
    for log in logs:
        info, outer = log.info, owners.get(log.info.parent or "")
        has_peers = _kind(info) in graded or (not judged and len(names.get(_kind(info), ())) > 1)
        is_like_a_task = info.is_request or (
            has_peers and info.id not in holders and not recording.session.outcome
        )
        if info.is_test and suites.is_collection(log):
            continue
        if log.outcome or info.is_test or (is_like_a_task and outer is None):
            owners[info.id] = Task(log)
        elif outer is not None:
            owners[info.id] = outer
    return owners


def _tests_without_sessions(recording: Recording) -> list[Task]:
    lists = (names for names in recording.facts(suites.PASSED_WITHOUT_STEPS) if type(names) is list)
    infos = (
        Session(id="", started=0, process="", pid=0, is_test=True, agent=suites.PYTEST, task=str(name))
        for names in lists
        for name in names
    )
    return [Task(SessionLog(info, alive=False), passed=True) for info in infos]


def _kind(info: Session) -> str:
    return _NUMBER.sub("#", info.agent or "")
