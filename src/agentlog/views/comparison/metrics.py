"""Time, tokens and cost of two runs, compared. A total with an unknown part is None."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from agentlog.journal.recording import Step
from agentlog.views.cost import (
    cost_usd,
    is_embedding,
    lacks_usage,
    tokens,
    tokens_in,
    tokens_out,
    was_refused,
)
from agentlog.views.listing import Row


def metrics_delta(a: Sequence[Step], b: Sequence[Step]) -> dict[str, Row]:
    ours, theirs = _totals(a), _totals(b)
    return {name: _delta(ours[name], theirs[name]) for name in ours}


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
