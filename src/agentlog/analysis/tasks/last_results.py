"""Which failures are out of date, since the same test, task or command passed when it last ran."""

from __future__ import annotations

from collections.abc import Hashable, Iterable

from agentlog.analysis.tasks.task_list import Task, as_one_task, tasks_of
from agentlog.journal.recording import Recording


class LastResults:
    def __init__(self) -> None:
        self._last: dict[Hashable, tuple[int, bool]] = {}
        self._failed: dict[str, Hashable] = {}

    def add(self, tasks: Iterable[Task], run_started: int) -> None:
        """Runs may come in any order. A task that ran several times in one must have passed each time."""
        for task in tasks:
            if task.passed is None or (identity := _identity(task)) is None:
                continue
            result = run_started, not task.passed
            self._last[identity] = max(result, self._last.get(identity, result))
            if not task.passed:
                self._failed[task.log.info.id] = identity

    def has_passed_since(self, session_id: str) -> bool:
        return session_id in self._failed and not self._last[self._failed[session_id]][1]


def has_passed_since(recording: Recording) -> bool:
    """The session is of a test that failed, and the test passed when it last ran."""
    info, last = recording.session.info, LastResults()
    if not info.is_test or (own := as_one_task(recording)).passed is not False:
        return False
    last.add([own], 0)
    for run in recording.later_runs():
        last.add(tasks_of(run), run.session.info.started)
    return last.has_passed_since(info.id)


def _identity(task: Task) -> Hashable | None:
    """None for a request, since the next one to its route may have other input."""
    info = task.log.info
    if info.is_request:
        return None
    return task.key if info.task else (info.cwd, *info.command) if info.root and info.command else None
