"""Scores what each peer wrote, by the best of the ways to cut it to a budget."""

from __future__ import annotations

import statistics
from collections.abc import Mapping
from pathlib import Path

from benchmarks.evidence import outputs
from benchmarks.evidence.cases import Case
from benchmarks.evidence.cuts import cuts, token_count
from benchmarks.evidence.facts import missing
from benchmarks.evidence.own_scores import BUDGETS, Table, share


def score(cases: Mapping[str, Case], folder: Path) -> Table:
    heading = ["", *(f"{budget:,}" for budget in BUDGETS), "uncut", "tokens uncut", "tidied"]
    return [heading, *(_peer(peer, cases, folder) for peer in outputs.PEERS)]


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
    return [peer, *(share(count, cases) for count in (*whole.values(), uncut)), *sizes]
