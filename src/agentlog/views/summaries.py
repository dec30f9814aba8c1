"""Counts over a recording."""

from __future__ import annotations

from collections import Counter
from typing import Any

from agentlog.journal.recording import Recording
from agentlog.views.context.header import use_by_model
from agentlog.views.cost import Cost, cost_of, was_refused


def step_totals(recording: Recording) -> dict[str, Any]:
    """An exception counts as one error, however many steps it ended."""
    steps = recording.steps
    return {
        "total": len(steps),
        "by_tag": dict(Counter(step.tag for step in steps)),
        "by_status": dict(Counter(step.status for step in steps)),
        "errors": len(
            {step.failure.id if step.failure else step for step in steps if step.status == "error"}
        ),
    }


def token_totals(recording: Recording) -> dict[str, Any]:
    """A cost is None when that of any call in it is unknown."""
    costs: dict[str, list[Cost]] = {}
    for step in recording.steps:
        if step.tag == "llm":
            costs.setdefault(step.name, []).append(Cost(0.0) if was_refused(step) else cost_of(step))
    models = use_by_model(recording, recording.steps)
    total_in = sum(use.input for use in models.values())
    total_out = sum(use.output for use in models.values())
    return {
        "total_in": total_in,
        "total_out": total_out,
        "total": total_in + total_out,
        "cost_usd": _sum([cost for each in costs.values() for cost in each]),
        "is_cost_partial": any(cost.unpriced for each in costs.values() for cost in each),
        "calls": sum(use.calls for use in models.values()),
        "calls_without_usage": sum(use.unknown for use in models.values()),
        "by_model": {
            name: {"in": use.input, "out": use.output, "calls": use.calls, "cost_usd": _sum(costs[name])}
            for name, use in models.items()
        },
    }


def _sum(costs: list[Cost]) -> float | None:
    amounts = [cost.usd for cost in costs]
    return None if None in amounts else round(sum(filter(None, amounts), 0.0), 10)
