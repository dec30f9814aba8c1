"""Time, tokens and cost of two runs, compared. A total with an unknown part is None."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from statistics import fmean

from agentlog.analysis.exchanges import is_embedding
from agentlog.journal.recording import Step
from agentlog.views.comparison.sides import Side
from agentlog.views.cost import cost_usd, lacks_usage, tokens, tokens_in, tokens_out, was_refused
from agentlog.views.listing import Row


def metrics_delta(a: Sequence[Step], b: Sequence[Step]) -> dict[str, Row]:
    return metrics_of_sides(Side(list(a), []), Side(list(b), []), is_comparable=True)


def metrics_of_sides(a: Side, b: Side, *, is_comparable: bool) -> dict[str, Row]:
    """A call that fails, is refused or is cut off is quick and cheap, which is no gain."""
    ours, theirs = (_means(side.calls) if side.samples else _totals(side.steps) for side in (a, b))
    deltas = {name: _delta(ours[name], theirs[name]) for name in ours}
    return deltas if is_comparable else {name: row | {"pct_change": None} for name, row in deltas.items()}


def _means(samples: Sequence[Step]) -> dict[str, float | None]:
    """For one call that was answered."""
    each = [_totals([step]) for step in samples if step.status == "ok"]
    means = _totals([])
    for name in means:
        amounts = [amount for totals in each if (amount := totals[name]) is not None]
        if amounts and len(amounts) == len(each):
            means[name] = round(fmean(amounts), 10 if type(amounts[0]) is float else None)
    return means


def _totals(steps: Sequence[Step]) -> dict[str, float | None]:
    calls = [step for step in steps if step.tag == "llm"]
    answered = [step for step in calls if not was_refused(step)]
    answered = [] if any(map(lacks_usage, answered)) else answered
    ends = [step.end.ended for step in steps if step.end]
    return {
        "latency_ms": _total(calls, lambda step: step.ms),
        "total_tokens": _total(answered, tokens),
        "cost_usd": _total(answered, cost_usd),
        "tokens_in": _total(answered, tokens_in),
        "tokens_out": _total([step for step in answered if not is_embedding(step)], tokens_out),
        "duration_ms": round((max(ends) - steps[0].started) / 1e6, 3) if ends else None,
        "model_calls": len(calls) if steps else None,
        "tool_calls": sum(step.tag == "tool" for step in steps) if steps else None,
    }


def _total(steps: Sequence[Step], measure: Callable[[Step], float | None]) -> float | None:
    known = [amount for amount in map(measure, steps) if amount is not None]
    return round(sum(known), 10) if known and len(known) == len(steps) else None


def _delta(a: float | None, b: float | None) -> Row:
    change = None if a is None or b is None else round(100 * (b - a) / a, 1) if a else None if b else 0.0
    return {"a": a, "b": b, "pct_change": change}
