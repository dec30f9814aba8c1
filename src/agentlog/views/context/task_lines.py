"""What the context says of a run with many tasks: how many failed, and each group of failures."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING

from agentlog.analysis.investigation import Investigation
from agentlog.analysis.symptoms import outcome_text
from agentlog.journal import results
from agentlog.journal.recording import Recording, Step
from agentlog.short_text import clip, counted

if TYPE_CHECKING:
    from agentlog.analysis.tasks.failure_groups import Group, Grouping

MOST_GROUPS = 8
_LEAST_ROOM = 12

Writer = Callable[[int], str]


def summary(case: Investigation) -> Iterator[Writer]:
    """Comment lines, the most telling first."""
    if case.grouping is None and case.own_group is None:
        return
    from agentlog.views import failure_groups as words

    if case.grouping is None:
        group, _ = case.own_group or (None, None)
        if group and len(group.members) > 1:
            yield partial(_group_line, "it is one of ", group)
        return
    tasks, groups, alone = case.grouping.tasks, case.grouping.groups, case.grouping.alone
    if len(tasks) == 1 and not tasks[0].is_flaky:
        return
    failed, unjudged = (sum(task.passed is result for task in tasks) for result in (False, None))
    headline = words.headline(failed, len(tasks), unjudged, sum(task.is_flaky for task in tasks))
    yield lambda _: headline + (", in the part of the run that was read" if case.recording.is_partial else "")
    yield from (partial(_group_line, "", group) for group in groups[:MOST_GROUPS])
    if len(groups) > MOST_GROUPS:
        yield (
            lambda _: (
                f"{len(groups) - MOST_GROUPS} more groups: agentlog failures {case.recording.session.info.id}"
            )
        )
    if alone:
        said = words.nothing_shared(len(alone), bool(groups), len(tasks) > failed + unjudged)
        yield lambda room: f"{said}: {words.named([task.name for task in alone], 1 + min(room // 24, 7))}"
    elif len(groups) == failed > 1:
        yield lambda _: "the failures have nothing in common"


def own_outcome(recording: Recording) -> str | None:
    outcome = recording.session.outcome
    return f"outcome: {outcome_text(outcome)}" if outcome else None


def examples(grouping: Grouping) -> Iterator[Step]:
    """For one task of each group, and one of none: where the cause shows, and the outcome."""
    firsts = [(group.members[0].task, group.members[0].step) for group in grouping.groups[:MOST_GROUPS]]
    for task, step in (*firsts, *((task, results.last_call(task.steps)) for task in grouping.alone[:1])):
        yield from filter(None, (step, task.outcome_step))


def _group_line(start: str, group: Group, room: int) -> str:
    from agentlog.views import failure_groups as words

    row, room = words.group_row(group), max(room, _LEAST_ROOM)
    first = group.members[0].task
    example = f"{words.named([first.name], room=2 * room)} ({first.log.info.id})"
    others = row["tasks"][1:]
    also = f", {words.named(others, min(room // 12, 20), 2 * room)}" if others and room > _LEAST_ROOM else ""
    cause = clip(words.cause_text(row), 5 * room)
    return f"{start}{counted(row['count'], 'failure')}: {cause}; in {example}{also}"
