"""Failures in groups by cause, within a run or across the store, as data and as text."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from typing import TYPE_CHECKING

from agentlog.analysis.symptoms import outcome_text
from agentlog.analysis.tasks.last_results import LastResults
from agentlog.analysis.tasks.task_list import Task, as_one_task, tasks_of, with_the_run
from agentlog.journal.recording import Recording
from agentlog.short_text import clip, clip_start, compact, counted
from agentlog.views.brevity import brief_data
from agentlog.views.listing import Row

if TYPE_CHECKING:
    from agentlog.analysis.tasks.failure_groups import Group, Grouping, Member

MOST_NAMED = 8
MOST_LONE_RUNS = 2_000
_VALUE_ROOM = 60


def failures_in(recording: Recording) -> Row:
    """A run with no tasks counts as one. See `failures_across` for the keys."""
    return _summed(
        [_grouping(with_the_run(tasks_of(recording), as_one_task(recording)), recording.is_partial)]
    )


def failures_across(recordings: Iterable[Recording]) -> Row:
    """`groups` has a row for each cause, the largest first, and `alone` one for each other failure.

    `total`, `failed` and `unjudged` count tasks, and `flaky` names the tests that passed on a rerun.
    """
    last = LastResults()
    found = _summed(_groupings(recordings, last))
    for row in found["groups"]:
        members = zip(row["tasks"], row["sessions"], strict=True)
        if names := [name for name, session in members if last.has_passed_since(session)]:
            row["passed_since"] = names
    return found


def _is_over(group: Row) -> bool:
    return len(group.get("passed_since", ())) == len(group["tasks"])


def _groupings(recordings: Iterable[Recording], last: LastResults) -> Iterator[Grouping]:
    """A run's tasks are compared with each other, and a run that is one task with those of its program."""
    lone: dict[tuple[str, ...], list[Task]] = defaultdict(list)
    for recording in recordings:
        tasks, whole = tasks_of(recording), as_one_task(recording)
        last.add([*tasks, whole], recording.session.info.started)
        if len(tasks) > 1:
            yield _grouping(with_the_run(tasks, whole), recording.is_partial)
        else:
            alike = lone[program := tuple(recording.session.info.command[1:2])]
            alike.append(tasks[0] if tasks and (tasks[0].passed is False or whole.passed) else whole)
            if len(alike) >= MOST_LONE_RUNS:
                yield _grouping(lone.pop(program), is_partial=False)
    yield from (_grouping(tasks, is_partial=False) for tasks in lone.values())


def _grouping(tasks: list[Task], is_partial: bool) -> Grouping:
    from agentlog.analysis.tasks.failure_groups import group_failures

    return group_failures(tasks, is_partial=is_partial)


def _summed(groupings: Iterable[Grouping]) -> Row:
    groups: dict[Hashable, Row] = {}
    results: Counter[bool | None] = Counter()
    alone, flaky = [], []
    for grouping in groupings:
        results.update(task.passed for task in grouping.tasks)
        flaky += [task.name for task in grouping.tasks if task.is_flaky]
        alone += [_example(task) for task in grouping.alone]
        for group in grouping.groups:
            row = group_row(group)
            if (whole := groups.setdefault(group.key, row)) is not row:
                whole |= {
                    key: whole[key] + row[key]
                    for key in ("count", "tasks", "sessions", "passed_with", "compared")
                }
    return {
        "total": results.total(),
        "failed": results[False],
        "unjudged": results[None],
        "flaky": flaky,
        "groups": sorted(groups.values(), key=lambda row: -row["count"]),
        "alone": alone,
    }


def group_row(group: Group) -> Row:
    first = group.members[0]
    return {
        "count": len(group.members),
        "kind": group.kind,
        "cause": group.cause,
        "at": group.at,
        "tasks": [member.task.name for member in group.members],
        "sessions": [member.task.log.info.id for member in group.members],
        "passed_with": group.passed_with,
        "compared": group.compared,
        "example": _example(first.task) | _place(first),
        "passing_example": group.usual and _example(group.usual.task) | _place(group.usual),
    }


def _example(task: Task) -> Row:
    outcome = task.log.outcome
    return {"task": task.name, "session": task.log.info.id, "outcome": outcome and outcome_text(outcome)}


def _place(member: Member) -> Row:
    step = member.step
    if step is None:
        return {}
    elsewhere = {} if step.session is member.task.log else {"step_session": step.session.info.id}
    return {"step": step.number, **elsewhere, "value": brief_data(member.value, _VALUE_ROOM)}


def headline(failed: int, total: int, unjudged: int = 0, flaky: int = 0) -> str:
    notes = [f"{unjudged} had no result"] * bool(unjudged) + [f"{flaky} passed only on a rerun"] * bool(flaky)
    return "; ".join([f"{failed} of {total} failed", *notes])


def cause_text(group: Row) -> str:
    if group["kind"] != "oddity":
        return str(group["cause"]) + (f" at {group['at']}" if group["at"] else "")
    others = f"{group['passed_with']} of the {group['compared']} that passed"
    return str(group["cause"]) + (f" (true of {others})" if group["compared"] else "")


def nothing_shared(alone: int, has_groups: bool, has_passing: bool) -> str:
    if not has_passing:
        return f"no cause was found for {alone}, since nothing passed to compare with"
    if alone == 1:
        return f"{'1 other' if has_groups else 'it'} has nothing that sets it apart from those that passed"
    which = f"the other {alone}" if has_groups else f"the {alone} failures"
    return f"{which} have nothing in common that sets them apart from those that passed"


def named(names: list[str], most: int = MOST_NAMED, room: int = 100) -> str:
    times = Counter(names)
    shown = [clip_start(name, room) + f" ({n} times)" * (n > 1) for name, n in list(times.items())[:most]]
    return ", ".join(shown) + (f" and {len(times) - most} more" if len(times) > most else "")


def remarks(found: Row) -> Iterator[str]:
    """What the groups themselves do not say."""
    groups, alone = found["groups"], found["alone"]
    if alone:
        has_passing = found["total"] > found["failed"] + found["unjudged"]
        names = named([one["task"] for one in alone])
        yield f"{nothing_shared(len(alone), bool(groups), has_passing)}: {names}"
    elif len(groups) == found["failed"] > 1:
        yield f"the {len(groups)} failures have nothing in common: each has a cause of its own"
    if found["flaky"]:
        yield f"flaky: {named(found['flaky'])}"


def failure_lines(found: Row, limit: int | None) -> Iterator[str]:
    yield headline(found["failed"], found["total"], found["unjudged"], len(found["flaky"]))
    for group in found["groups"][:limit]:
        example, usual = group["example"], group["passing_example"]
        yield from ("", f"{counted(group['count'], 'failure')}: {cause_text(group)}")
        yield f"  {named(group['tasks'], MOST_NAMED if limit else group['count'])}"
        yield f"  example: {clip(example['task'], 200)}" + _shown(example, bool(usual)) + _outcome(example)
        if usual:
            yield f"  passed: {clip(usual['task'], 200)}{_shown(usual, True)}"
        if since := group.get("passed_since"):
            yield f"  passed when last run: {'all of these' if _is_over(group) else named(since)}"
    if limit and len(found["groups"]) > limit:
        yield from ("", f"and {len(found['groups']) - limit} more groups (--all lists them)")
    for remark in remarks(found):
        yield from ("", remark)
    examples = (group["example"] for group in found["groups"] if not _is_over(group))
    if first := next(iter([*examples, *found["alone"]]), None):
        yield from ("", f"Next: agentlog context {first['session']}")


def _shown(example: Row, with_value: bool) -> str:
    step = f", step {example['step']}" if "step" in example else ""
    return step + (f": {compact(example['value'])}" if with_value else "")


def _outcome(example: Row) -> str:
    return f"; {example['outcome']}" if example["outcome"] else ""
