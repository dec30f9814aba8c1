"""Results that stand out though nothing raised: unlike the tool's others, cut short, or going in circles."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Sequence
from itertools import permutations
from typing import get_args

from agentlog.analysis import exchanges
from agentlog.analysis.checks import contrasts, loops, self_reports
from agentlog.analysis.checks.oddity import Kind, Oddity
from agentlog.analysis.groups import Jobs
from agentlog.journal.recording import Step
from agentlog.values import Value, plain

__all__ = ["Oddity", "oddities"]

NEWEST_REPLIES = 200
NEWEST_ARGUMENTS = 1_000
MOST_CALLS_OPENED = 12
"""The items within a result are compared only for a tool with no more calls than this."""
MOST_RESULTS_OPENED = 60
_RANKS = {kind: rank for rank, kind in enumerate(get_args(Kind))}


def oddities(steps: Sequence[Step], jobs: Jobs | None = None) -> list[Oddity]:
    """At most one for a step; the most telling first. `jobs` are those of these steps."""
    jobs = jobs or Jobs(steps)
    found = list(_of_models(jobs))
    few: list[Step] = []
    for namesakes in jobs.by_name.values():
        calls = [step for step in namesakes if (end := step.end) and end.result and end.status == "ok"]
        found += _of_tool(calls) if calls else ()
        if len(calls) <= MOST_CALLS_OPENED:
            few += calls
            found += _overlap(calls) if len(calls) > 1 else ()
    for step in few[-MOST_RESULTS_OPENED:]:
        for odd, item in contrasts.among_items(step.result.data if step.result else None):
            found.append(Oddity(step, "row", odd.text, count=odd.count, part=item))
    steady = {step for job in jobs.of_models if jobs.is_steady(job) for step in job}
    is_steady = functools.cache(lambda name: jobs.is_steady(jobs.by_name[name]))
    found.sort(
        key=lambda one: (
            one.is_routine,
            one.is_often_meant and (one.step in steady if one.step.answer else is_steady(one.step.name)),
            one.count > 3 and one.kind != "loop",
            _RANKS[one.kind],
            -one.step.started,
        )
    )
    first: dict[Step, Oddity] = {}
    return [oddity for oddity in found if first.setdefault(oddity.step, oddity) is oddity]


def _overlap(calls: list[Step]) -> Iterator[Oddity]:
    """A record that two pages of a listing both hold, where nearly all are on one."""
    pages = [(step, contrasts.lists_in(step.result.data)) for step in calls if step.result]
    held = [
        (step, item)
        for step, lists in pages
        for items in lists[:1]
        for item in items[: contrasts.MOST_ITEMS]
        if type(item) is dict
    ]
    for one, other in permutations(contrasts.first_repeat([item for _, item in held]) or (), 2):
        (step, item), twin = held[one], held[other][0]
        if step is not twin:
            text = f"one item is also in the result of step {twin.number}"
            yield Oddity(step, "overlap", text, part=plain(item))


def _of_models(jobs: Jobs) -> Iterator[Oddity]:
    answered = [step for step in jobs.model_calls if step.answer]
    yield from self_reports.of_replies(answered)
    yield from loops.of_tool_requests(answered)
    for job in jobs.of_models:
        calls = [step for step in job[-NEWEST_REPLIES:] if step.answer and step.answer.out]
        yield from loops.of_replies(calls)
        if len(calls) >= contrasts.LEAST:
            for odd in contrasts.among_texts(list(map(exchanges.reply_text, calls))):
                # A model words things freely, so that a difference in its replies is only a hint.
                yield Oddity(calls[odd.index], "value", odd.text, odd.path, odd.count)


def _of_tool(calls: list[Step]) -> Iterator[Oddity]:
    results: list[Value] = [step.end.result for step in calls]  # type: ignore[misc,union-attr]
    yield from loops.of_tool(calls)
    yield from self_reports.of_results(calls, results)
    for odd in contrasts.among_results(results):
        yield Oddity(calls[odd.index], odd.kind, odd.text, odd.path, odd.count)
    newest = calls[-NEWEST_ARGUMENTS:]
    for odd in contrasts.among_arguments([step.args for step in newest]):
        yield Oddity(newest[odd.index], "argument", odd.text, odd.path, odd.count)
