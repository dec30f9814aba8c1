"""Which tasks a change fixed and which it broke, as data and as text."""

from __future__ import annotations

from collections.abc import Iterator
from typing import get_args

from agentlog.analysis.errors import error_text
from agentlog.analysis.symptoms import outcome_text
from agentlog.analysis.tasks.task_changes import Change, TaskChanges, deciding
from agentlog.analysis.tasks.task_list import Task
from agentlog.journal import results
from agentlog.short_text import clip
from agentlog.views.failure_groups import named
from agentlog.views.listing import Row

_LISTS = {
    "fixed": "Fixed",
    "broke": "Broke",
    "still_failing": "Still failing",
    "unjudged": "No result in one run or both",
    "only_in_a": "Only in A",
    "only_in_b": "Only in B",
}
MOST_NAMED = 20


def task_report(changes: TaskChanges) -> Row | None:
    """None unless the runs have a task in common."""
    if not changes.changes:
        return None
    report: Row = {change: list(map(changes.name, changes.keys(change))) for change in get_args(Change)}
    report |= {change: len(report[change]) for change in ("still_passing", "no_outcome")}
    report["changed"] = [
        {"task": changes.name(key), "change": change}
        | {side: _side(deciding(run[key])) for side, run in (("a", changes.a), ("b", changes.b))}
        for change in ("broke", "fixed")
        for key in changes.keys(change)
    ]
    return report


def result_text(task: Task) -> str:
    step = results.fatal_step(task.log, task.steps)
    if step and step.failure:
        return error_text(step.failure.error).partition("\n")[0]
    if task.log.outcome:
        return outcome_text(task.log.outcome)
    return "failed" if not task.passed else "passed" if task.is_judged else "ended with no outcome"


def _side(task: Task) -> Row:
    return {"session": task.log.info.id or None, "result": result_text(task)}


def task_lines(report: Row | None, limit: int | None) -> Iterator[str]:
    if report is None:
        return
    counts = [f"{len(report[key])} {key.replace('_', ' ')}" for key in ("fixed", "broke", "still_failing")]
    ungraded = f", {report['no_outcome']} with no outcome" if report["no_outcome"] else ""
    yield f"Tasks: {', '.join(counts)}, {report['still_passing']} still passing{ungraded}"
    for key, heading in _LISTS.items():
        if names := report[key]:
            yield f"{heading}: {named(names, limit or len(names), 200)}"
    yield ""


def broken_lines(report: Row | None, limit: int | None) -> Iterator[str]:
    broke = [row for row in report["changed"] if row["change"] == "broke"] if report else []
    if broke:
        yield "How they fail in B:"
        yield from (f"  {clip(row['task'], 200)}: {row['b']['result']}" for row in broke[:limit])
        yield ""


def telling_first(steps: list[Row], report: Row | None) -> list[Row]:
    """Those of a task that broke and of one that was fixed, in turn, and then the rest."""
    turns = {
        name: turn for key in ("broke", "fixed") for turn, name in enumerate(report[key] if report else ())
    }
    return sorted(steps, key=lambda step: turns.get(step.get("task"), len(turns)))
