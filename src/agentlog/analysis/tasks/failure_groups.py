"""Failed tasks in groups by cause. docs/reference/tasks.md states the rules."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from agentlog.analysis.errors import core_error, error_text, failure_identity, leading_frame
from agentlog.analysis.symptoms import bad_ending, own_reason_to_exit
from agentlog.analysis.tasks.shared_traits import Candidate, shared_traits
from agentlog.analysis.tasks.task_list import Task
from agentlog.analysis.tasks.traits import Profile, Sighting, Trait, profile_of
from agentlog.analysis.wrapping import as_raised
from agentlog.journal import results, suites
from agentlog.journal.recording import Step
from agentlog.journal.records import Error
from agentlog.short_text import clip, compact

LEAST_OF_A_KIND = 5
"""Agents with fewer tasks than this are compared with each other."""
LOW_FAILURE_RATE = 0.15
"""Up to this, an error that only failing tasks met is taken for their cause, even if there is just one."""
ERROR_CHANCE = 0.005

_JUDGEMENTS = ("AssertionError", "Failed")


class Member(NamedTuple):
    task: Task
    step: Step | None = None
    """Where the cause shows."""
    value: Any = None


@dataclass(slots=True, eq=False)
class Group:
    key: Hashable
    """Equal for the same cause in another run."""
    kind: Literal["exception", "oddity", "ending"]
    cause: str
    at: str | None = None
    members: list[Member] = field(default_factory=list)
    passed_with: int = 0
    """How many of the `compared` tasks, which passed, have it too."""
    compared: int = 0
    usual: Member | None = None
    """The same field in a task that passed."""

    @property
    def evidence(self) -> str:
        counts = f"{len(self.members)} that failed and {self.passed_with} of {self.compared} that passed"
        return f"{self.cause}, as in {counts}" if self.compared else self.cause


@dataclass(slots=True)
class Grouping:
    tasks: list[Task]
    groups: list[Group]
    """The largest first."""
    alone: list[Task]
    """They failed, and nothing sets them apart from those that passed."""

    @property
    def example(self) -> Task | None:
        """Of the largest group."""
        return self.groups[0].members[0].task if self.groups else next(iter(self.alone), None)

    def group_of(self, session_id: str) -> tuple[Group, Member] | None:
        pairs = ((group, member) for group in self.groups for member in group.members)
        return next((pair for pair in pairs if pair[1].task.log.info.id == session_id), None)


def group_failures(tasks: list[Task], *, is_partial: bool = False) -> Grouping:
    """With `is_partial`, a task may lack steps. Such a task is compared with no other."""
    groups: dict[Hashable, Group] = {}
    sizes = Counter(task.kind for task in tasks)
    cohorts: dict[str | None, list[Task]] = defaultdict(list)
    for task in tasks:
        cohorts[task.kind if sizes[task.kind] >= LEAST_OF_A_KIND else None].append(task)
    for cohort in cohorts.values():
        for group in _groups_in(cohort, is_partial):
            whole = groups.setdefault(group.key, group)
            if whole is not group:
                whole.members += group.members
                whole.passed_with, whole.compared = (
                    whole.passed_with + group.passed_with,
                    whole.compared + group.compared,
                )
    for group in groups.values():
        group.members.sort(key=lambda member: member.task.log.info.started)
    grouped = {member.task for group in groups.values() for member in group.members}
    alone = [task for task in tasks if task.passed is False and task not in grouped]
    return Grouping(tasks, sorted(groups.values(), key=lambda group: -len(group.members)), alone)


def _groups_in(cohort: list[Task], is_partial: bool) -> Iterator[Group]:
    """An exception that ended a task is its cause. A failed assertion only judges, as an outcome does."""
    judged = []
    for task in (task for task in cohort if task.passed is False):
        step = results.fatal_step(task.log, task.steps)
        if step and step.failure and not _is_judgement(step, step.failure.error):
            yield _of_exception(Member(task, step))
        else:
            judged.append(task)
    if not judged:
        return
    explained = set[Task]()
    others = [task for task in cohort if task.passed and task.steps]
    compared = [task for task in (*judged, *others) if task.steps and (not is_partial or _is_whole(task))]
    for group in _Comparison(compared).groups(sum(task.passed is False for task in cohort) - len(judged)):
        explained.update(member.task for member in group.members)
        yield group
    yield from filter(None, (_of_ending(task) for task in judged if task not in explained))


class _Comparison:
    def __init__(self, tasks: list[Task]) -> None:
        self._failed = {task: profile_of(task.steps) for task in tasks if not task.passed}
        is_telling = any(profile.fields or profile.traits for profile in self._failed.values())
        self._passed = {task: profile_of(task.steps) for task in tasks if task.passed and is_telling}
        self._harmless = {
            trait for profile in self._passed.values() for trait in profile.traits if trait.family == "error"
        }

    def groups(self, explained: int) -> Iterator[Group]:
        """`explained` counts the failed tasks that are not among these, since their cause is known."""
        rate = len(self._failed) / (len(self._failed) + len(self._passed) or 1)
        # An error that no passing task met, and after which the task got no further.
        for task in list(self._failed):
            last = results.last_call(task.steps)
            for trait, seen in self._own_errors(task):
                if last and (last is seen.step or (last.failure and last.failure is seen.step.failure)):
                    del self._failed[task]
                    explained += 1
                    yield self._group(trait, {task: seen})
                    break
        everyone = self._failed | self._passed
        tasks = list(everyone)
        for candidate, members in shared_traits(
            list(everyone.values()), set(range(len(self._failed))), explained
        ):
            yield self._shared(candidate, {tasks[index]: candidate.seen[index] for index in members}, tasks)
            for index in members:
                del self._failed[tasks[index]]
        rare: dict[Trait, dict[Task, Sighting]] = defaultdict(dict)
        for task in self._failed:
            for trait, seen in self._own_errors(task)[:1]:
                rare[trait][task] = seen
        for trait, having in rare.items():
            is_unlikely = rate <= LOW_FAILURE_RATE or rate ** len(having) <= ERROR_CHANCE
            if is_unlikely or (not self._passed and len(having) > 1):
                yield self._group(trait, having)

    def _own_errors(self, task: Task) -> list[tuple[Trait, Sighting]]:
        traits = () if _was_only_stopped(task) else self._failed[task].traits.items()
        return [pair for pair in traits if pair[0].family == "error" and pair[0] not in self._harmless]

    def _shared(self, candidate: Candidate, having: dict[Task, Sighting], tasks: list[Task]) -> Group:
        trait = candidate.trait
        group = self._group(trait, having)
        group.passed_with = len(candidate.passed)
        unlike = (task for index, task in enumerate(tasks) if task.passed and index not in candidate.seen)
        group.usual = next(filter(None, (_usual(task, self._passed[task], trait) for task in unlike)), None)
        return group

    def _group(self, trait: Trait, having: dict[Task, Sighting]) -> Group:
        members = [Member(task, seen.step, seen.value) for task, seen in having.items()]
        if trait.identity:
            group = _of_exception(*members)
        else:
            # A threshold is found anew in each run.
            key = (trait.field, trait.says.translate(_NO_NUMBERS)) if trait.family == "range" else trait
            group = Group(
                key, "oddity", f"{clip(str(trait.field), 160)} {_says(trait, members)}", members=members
            )
            group.compared = len(self._passed)
        return group


_NO_NUMBERS = str.maketrans("", "", "0123456789.-+")


def _says(trait: Trait, members: list[Member]) -> str:
    """A phrase that every member has says more than a sign in it does."""
    value = members[0].value
    is_phrase = (
        type(value) is str
        and (" " in value.strip() or value.isalpha())
        and all(one.value == value for one in members)
    )
    return f"is {compact(clip(value, 100))}" if is_phrase and len(members) > 1 else trait.says


def _usual(task: Task, profile: Profile, trait: Trait) -> Member | None:
    seen = profile.fields.get(trait.field) if trait.field.path else None
    return seen and Member(task, seen.step, seen.value)


def _of_exception(*members: Member) -> Group:
    step = members[0].step
    assert step is not None
    assert step.failure is not None
    error = as_raised(step.failure.error, members[0].task.steps)
    frame, said = leading_frame(core_error(error)), error_text(core_error(error)).partition("\n")[0]
    at = f"{frame.file}:{frame.line} {frame.function}" if frame else None
    return Group(failure_identity(error), "exception", said, at, list(members))


def _of_ending(task: Task) -> Group | None:
    """For a task that no trait explains."""
    if step := results.fatal_step(task.log, task.steps):
        return _of_exception(Member(task, step))
    closed, unfinished = task.log.closed, [step for step in task.steps if step.end is None]
    if closed is None and task.log.outcome is None:
        cause = "the process was gone before it ended"
    elif closed and closed.was_stopped:
        cause = "stopped at the timeout" if closed.timeout else f"killed by {clip(closed.signal or '', 20)}"
    elif own_reason_to_exit(task.log):
        cause = bad_ending(task.log, with_place=False) or ""
    elif closed and (closed.http_status or 0) >= 500:
        cause = f"answered with {closed.http_status}, and no exception was seen"
    else:
        return None
    return Group(cause, "ending", cause, members=[Member(task, next(reversed(unfinished), None))])


def _was_only_stopped(task: Task) -> bool:
    """An error that the program caught did not end it, but a thread that died may have."""
    has_its_own_end = task.log.was_stopped or bool(own_reason_to_exit(task.log))
    return has_its_own_end and not any(one.fields.get("how") == "in a thread" for one in task.steps)


def _is_judgement(step: Step, error: Error) -> bool:
    """Not an assertion inside a tool, nor one in a test's set-up."""
    is_its_own = step.tag == "error" and step.failure is not None and step.failure.span == step.first.span
    return error.type in _JUDGEMENTS and is_its_own and step.fields.get("how") != suites.FAILED_IN["setup"]


def _is_whole(task: Task) -> bool:
    numbers = [step.number for step in task.steps if step.session is task.log]
    has_its_end = task.log.outcome is None or task.outcome_step is not None
    return has_its_end and len(numbers) == max(numbers, default=0) and bool(results.last_call(task.steps))
