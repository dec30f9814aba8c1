"""What two runs did differently: their tool calls side by side, the ones that matter first."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from agentlog.analysis.actions import Actions, arguments, data_of, has_failed, values_in
from agentlog.analysis.comparison.alignment import Pair
from agentlog.analysis.comparison.volatile import Volatile
from agentlog.analysis.comparison.wording import differ_in_wording
from agentlog.journal.recording import Step
from agentlog.journal.records import headline
from agentlog.short_text import clip, compact
from agentlog.views.brevity import brief_data
from agentlog.views.comparison import changes
from agentlog.views.listing import Row

KINDS = ("effect", "result", "used", "failed", "not_compared", "lookup", "wording")
"""In the order they are listed. docs/reference/verdicts.md says what each means."""
MINOR = ("lookup", "wording")

_FROM_THE_STEP: tuple[str, ...] = ("change", "name", "a", "b", "task")
_ARGS_ROOM = 2_000
_LEAST_TELLING = 3


def action_changes(changed: list[tuple[Pair, Row]], a_steps: list[Step], b_steps: list[Step]) -> list[Row]:
    """`changed` has each pair of tool calls that is not the same, with its row among the diff's steps."""
    a, b, volatile = Actions(a_steps), Actions(b_steps), Volatile.pair(a_steps, b_steps)
    rows: list[Row] = []
    needed: set[str] = set()
    # From the last to the first, so that a lookup knows which values later actions differed in.
    for pair, row in reversed(changed):
        sides = {"a": (pair.a, a), "b": (pair.b, b)}
        calls = {side: (one.step, actions) for side, (one, actions) in sides.items() if one}
        args = {side: arguments(step) for side, (step, _) in calls.items()}
        in_args = list(changes.argument_differences(args["a"], args["b"])) if len(calls) == 2 else []
        values = (
            [each[1:] for each in in_args if not differ_in_wording(each[1], each[2], volatile)]
            if len(calls) == 2
            else [(*args.values(),)]
        )
        kind = _kind(list(calls.values()), row, bool(values), bool(in_args), needed)
        if kind == "effect":
            needed |= {
                text for each in values for text in values_in(list(each)) if len(text) >= _LEAST_TELLING
            }
        found = changes.listed(
            iter(in_args) if in_args else _result_differences([step for step, _ in calls.values()])
        )
        errors = {side: _error(step) for side, (step, _) in calls.items() if has_failed(step)}
        rows.append(
            {"kind": kind, **{key: row[key] for key in _FROM_THE_STEP if key in row}}
            | ({"change": "changed"} if values and row["change"] == "volatile" else {})
            | {"args": {side: brief_data(given, _ARGS_ROOM) for side, given in args.items()}}
            | {
                "differences": found or ([] if errors else row["differences"]),
                "not_compared": row.get("not_compared", []),
            }
            | {"errors": errors}
        )
    rows.reverse()
    return sorted(rows, key=lambda row: KINDS.index(row["kind"]))


def _kind(
    calls: list[tuple[Step, Actions]],
    row: Row,
    has_other_values: bool,
    has_other_args: bool,
    needed: set[str],
) -> str:
    effects = [actions.took_effect(step) for step, actions in calls]
    is_lookup = any(actions.is_lookup(step.name) for step, actions in calls)
    is_hidden_change = not has_other_args and any(
        each["field"].startswith("args") for each in row["differences"]
    )
    if any(effects) and (
        has_other_values or is_hidden_change or not all(effects) or row["change"] == "moved"
    ):
        return "effect"
    if row["change"] == "not_compared":
        return "not_compared"
    if row["change"] == "changed" and not has_other_args:
        return "result"
    if not is_lookup:
        return "failed" if any(has_failed(step) for step, _ in calls) else "wording"
    fetched = (
        values_in(data_of(step.result)) - values_in(arguments(step)) for step, _ in calls if step.result
    )
    return "used" if has_other_values and any(needed & each for each in fetched) else "lookup"


def _result_differences(steps: list[Step]) -> Iterator[tuple[str, Any, Any]]:
    """Field by field, also where the results are JSON text."""
    results = [data_of(step.result) for step in steps if step.result]
    return changes.differences("result", *results) if len(results) == 2 else iter(())


def _error(step: Step) -> str:
    said = headline(step.failure.error) if step.failure else step.result and data_of(step.result)
    return clip(said if type(said) is str else compact(said), 200)
