"""Which failures are out of date, since the same test, task or command passed when it last ran."""

from __future__ import annotations

from collections.abc import Hashable, Iterable

from agentlog.analysis.tasks.task_list import Task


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


def _identity(task: Task) -> Hashable | None:
    """None for a request, since the next one to its route may have other input."""
    info = task.log.info
    if info.is_request:
        return None
    return task.key if info.task else (info.cwd, *info.command) if info.root and info.command else None
