"""Scores the recorded runs of a set of cases."""

from __future__ import annotations

import statistics
from collections.abc import Mapping
from pathlib import Path

from agentlog.views.context.plan import render_context
from benchmarks.evidence import links, outputs
from benchmarks.evidence.cases import Case
from benchmarks.evidence.cuts import cuts, token_count
from benchmarks.evidence.facts import missing
from benchmarks.evidence.runs import recording_in

BUDGETS = (500, 1000, 4000)
LEAST_NOISE = 200

Table = list[list[str]]


def score(cases: Mapping[str, Case], folder: Path) -> tuple[Table, list[str]]:
    """The table, and notes on our links and on each of our misses."""
    row, notes = _ours(cases, folder)
    heading = ["", *(f"{budget:,}" for budget in BUDGETS), "uncut", "tokens uncut", "tidied"]
    return [heading, row, *(_peer(peer, cases, folder) for peer in outputs.PEERS)], notes


def _ours(cases: Mapping[str, Case], folder: Path) -> tuple[list[str], list[str]]:
    whole = dict.fromkeys(BUDGETS, 0)
    notes, right, wrong, shown = [], 0, 0, 0
    for name, case in cases.items():
        recording = recording_in(folder / "agentlog" / name)
        if case.origin and min(links.steps_around_origin(recording, case)) < LEAST_NOISE:
            raise ValueError(f"{name} has too few steps around its cause")
        judged = {}
        for budget in BUDGETS:
            context = render_context(recording, budget)
            if token_count(context) > budget:
                raise ValueError(f"the context of {name} is over {budget} tokens")
            lacking = missing(case.facts, context.splitlines())
            whole[budget] += not lacking
            notes += [f"{name} at {budget} lacks: {'; '.join(lacking)}"] if lacking else []
            judged[budget] = links.judge(context, recording, case)
        false = {link for each in judged.values() for link in each.wrong}
        notes += [f"{name} has a wrong link: {link}" for link in sorted(false)]
        right, wrong = right + judged[max(BUDGETS)].right, wrong + len(false)
        shown += judged[min(BUDGETS)].shows_origin
    blamed = sum(case.origin is not None for case in cases.values())
    summary = (
        f"{right} right links, {wrong} wrong; the origin is in {shown} of {blamed} contexts at {BUDGETS[0]}"
    )
    return ["agentlog", *(_share(count, cases) for count in whole.values()), "", "", ""], [summary, *notes]


def _peer(peer: str, cases: Mapping[str, Case], folder: Path) -> list[str]:
    whole, uncut = dict.fromkeys(BUDGETS, 0), 0
    raw, tidied = [], []
    for name, case in cases.items():
        output = outputs.PEERS[peer](lambda tool, name=name: folder / tool / name)
        texts = [record.text for record in output.records]
        if output.raw:
            raw.append(token_count(output.raw))
            tidied.append(token_count("\n".join(texts)))
        if not missing(case.facts, texts):
            uncut += 1
            for budget in BUDGETS:
                whole[budget] += any(not missing(case.facts, cut) for cut in cuts(output.records, budget))
    sizes = [f"{statistics.median(counts):,.0f}" for counts in (raw, tidied)]
    return [peer, *(_share(count, cases) for count in (*whole.values(), uncut)), *sizes]


def _share(count: int, cases: Mapping[str, Case]) -> str:
    return f"{count} ({count / len(cases):.0%})"
