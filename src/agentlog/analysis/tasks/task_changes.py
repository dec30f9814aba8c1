"""The tasks of two runs, paired by agent and task, in whatever order they ran."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from typing import Literal

from agentlog.analysis.tasks.task_list import Key, Task, all_tries, as_one_task
from agentlog.journal import suites
from agentlog.journal.recording import Recording, Step

Change = Literal[
    "broke", "fixed", "still_failing", "still_passing", "no_outcome", "unjudged", "only_in_a", "only_in_b"
]

_CHANGES: dict[tuple[bool | None, bool | None], Change] = {
    (True, False): "broke",
    (False, True): "fixed",
    (False, False): "still_failing",
    (True, True): "still_passing",
}


class TaskChanges:
    """Empty unless the runs have a task in common. A task that ran several times passes if it always did."""

    def __init__(self, a: Recording, b: Recording) -> None:
        ours, theirs = _by_key(all_tries(a)), _by_key(all_tries(b))
        if not _has_parts(a, ours) and not _has_parts(b, theirs) and (ours or theirs):
            # The sessions themselves are the tasks, whatever their names.
            first, second = as_one_task(a), as_one_task(b)
            ours, theirs = {second.key: [first]}, {second.key: [second]}
        if ours.keys().isdisjoint(theirs):
            ours, theirs = {}, {}
        self.a, self.b = ours, theirs
        self.changes = {key: self._change(key) for key in (*ours, *theirs)}
        self.key_of: dict[Step, Key] = {
            step: key
            for run in (ours, theirs)
            for key, tasks in run.items()
            for task in tasks
            for step in task.steps
        }
        self._namesakes: Counter[Hashable] = Counter(task for _, task in self.changes)

    def keys(self, change: Change) -> list[Key]:
        return [key for key, found in self.changes.items() if found == change]

    def name(self, key: Key) -> str:
        """With the agent, where another has a task of that name."""
        agent, task = key
        return f"{agent}: {task}" if task and self._namesakes[task] > 1 else task or agent or "the run"

    def is_skipped_in_both(self, key: Key) -> bool:
        """Or expected to fail in both, which is no change either."""
        return all(key in run and suites.was_skipped(deciding(run[key]).log) for run in (self.a, self.b))

    def other_statuses(self) -> Iterator[tuple[Key, int, int]]:
        """The web requests that now get another status, apart from a 5xx, which is a failure."""
        for key in (key for key in self.a if key in self.b):
            ours, theirs = (_statuses(run[key]) for run in (self.a, self.b))
            for old, new in zip(sorted(ours - theirs), sorted(theirs - ours), strict=False):
                if max(old, new) < 500:
                    yield key, old, new

    def _change(self, key: Key) -> Change:
        if key not in self.a or key not in self.b:
            return "only_in_a" if key in self.a else "only_in_b"
        a, b = deciding(self.a[key]), deciding(self.b[key])
        if a.passed and b.passed and not (a.is_judged and b.is_judged):
            return "unjudged" if a.is_judged or b.is_judged else "no_outcome"
        return _CHANGES.get((a.passed, b.passed), "unjudged")


def deciding(tries: list[Task]) -> Task:
    """The first that failed; else the first with no result; else the first."""
    return min(tries, key=lambda task: (task.is_earlier_try, task.passed is not False, task.passed is True))


def _statuses(tries: list[Task]) -> Counter[int]:
    return Counter(status for one in tries if one.log.closed and (status := one.log.closed.http_status))


def _by_key(tasks: list[Task]) -> dict[Key, list[Task]]:
    found = defaultdict(list)
    for task in tasks:
        found[task.key].append(task)
    return dict(found)


def _has_parts(recording: Recording, tasks: dict[Key, list[Task]]) -> bool:
    return any(task.log is not recording.session for tries in tasks.values() for task in tries)
