"""Counts, failure rates, tokens, cost and distributions over the steps that a query finds."""

from __future__ import annotations

import math
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from agentlog.journal import results
from agentlog.journal.recording import Recording, SessionLog, Step
from agentlog.short_text import clip
from agentlog.views import fields
from agentlog.views.cost import cost_of, lacks_usage, tokens_in, tokens_out, was_refused
from agentlog.views.listing import Row, run_status
from agentlog.views.search import Query, as_text

PERCENTILES = (50, 90, 95, 99)
BINS = 8
COMMONEST = 10

_MAX_VALUE_CHARS = 200


def stats(recordings: Iterable[Recording], query: Query, by: Sequence[str], of: str) -> list[Row]:
    """A row for each group, the largest first. A step that lacks a field of `by` is in none."""
    groups: dict[tuple[str, ...], _Group] = defaultdict(_Group)
    # A task's runs are its own sessions.
    is_by_session = not {"task", "agent"}.isdisjoint(by)
    for recording in recordings:
        met: set[tuple[_Group, SessionLog]] = set()
        counted: set[str] = set()
        # Innermost first: a failure is counted on the step that raised it, not on each that it crossed.
        for step in sorted(query.matches(recording), key=_is_only_crossed):
            found = [fields.values_of(field, step, recording) for field in by]
            if not all(found):
                continue
            if step.failure and not {"failure", "err", "error"}.isdisjoint(by):
                if step.failure.id in counted:
                    continue
                counted.add(step.failure.id)
            group = groups[tuple(as_text(values[0]) for values in found)]
            group.key = {field: values[0] for field, values in zip(by, found, strict=True)}
            group.add(step, _measured(of, step, recording))
            met.add((group, step.session if is_by_session else recording.session))
        if is_by_session:
            failed = results.failed_sessions(recording)
        else:
            has_failed = run_status(recording) in ("error", "incomplete")
            failed = {recording.session.info.id} if has_failed else set()
        for group, log in met:
            group.runs += 1
            group.failed_runs += log.info.id in failed
    query.check_fields()
    return [group.row(of) for group in sorted(groups.values(), key=lambda group: -group.count)]


def _is_only_crossed(step: Step) -> bool:
    return step.failure is not None and step.failure.span != step.first.span


def _measured(field: str, step: Step, recording: Recording) -> list[Any]:
    if field == "ms" and (step.tag not in ("tool", "llm", "span") or step.fields.get("inferred")):
        return []  # It was not timed, and its zero would drag the percentiles down.
    found = fields.values_of(field, step, recording)
    return found[:1] if fields.is_built_in(field) else found


class _Group:
    def __init__(self) -> None:
        self.key: Row = {}
        self.count = self.errors = self.runs = self.failed_runs = self.unpriced = self.uncounted = 0
        self.sums: dict[str, float] = {}
        self.numbers = array("d")
        self.others: Counter[str] = Counter()

    def add(self, step: Step, values: list[Any]) -> None:
        self.count += 1
        self.errors += step.status == "error"
        if step.tag == "llm":
            cost, unpriced = cost_of(step)
            self.unpriced += (cost is None or bool(unpriced)) and not was_refused(step)
            self.uncounted += lacks_usage(step)
            amounts = {"tokens_in": tokens_in(step), "tokens_out": tokens_out(step), "cost_usd": cost}
            for name, amount in amounts.items():
                if amount is not None:
                    self.sums[name] = round(self.sums.get(name, 0) + amount, 12)
        for value in values:
            if type(value) in (int, float) and abs(value) < 1e300:
                self.numbers.append(value)
            else:
                self.others[clip(as_text(value), _MAX_VALUE_CHARS)] += 1

    def row(self, of: str) -> Row:
        commonest = self.others.most_common(COMMONEST)
        return {
            "group": self.key,
            "count": self.count,
            "errors": self.errors,
            "failure_rate": round(self.errors / self.count, 4),
            "runs": self.runs,
            "failed_runs": self.failed_runs,
            **{name: self.sums.get(name) for name in ("tokens_in", "tokens_out", "cost_usd")},
            "calls_without_usage": self.uncounted,
            "unpriced_calls": self.unpriced,
            "distribution": {
                "field": of,
                "numbers": _spread(sorted(self.numbers)) if self.numbers else None,
                "values": [{"value": value, "count": count} for value, count in commonest],
                "other_values": self.others.total() - sum(count for _, count in commonest),
            },
        }


def _spread(numbers: list[float]) -> Row:
    """Percentiles are by nearest rank, so each is a value that occurred."""
    low, high = numbers[0], numbers[-1]
    bins = min(BINS, len(set(numbers)))
    width = (high - low) / bins
    counts = Counter(min(bins - 1, int((number - low) / width)) if width else 0 for number in numbers)
    edges = [float(f"{low + width * at:.12g}") for at in range(bins + 1)]
    return {
        "count": len(numbers),
        "min": low,
        "mean": float(f"{math.fsum(numbers) / len(numbers):.12g}"),
        **{f"p{rank}": numbers[math.ceil(rank * len(numbers) / 100) - 1] for rank in PERCENTILES},
        "max": high,
        "histogram": [{"from": edges[at], "to": edges[at + 1], "count": counts[at]} for at in range(bins)],
    }
