"""Prints the tables of the Evidence section of docs/benchmarks.md."""

from __future__ import annotations

import argparse
import tempfile
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from benchmarks.evidence import (
    descriptors,
    fitting,
    fixes,
    held_out,
    outside,
    own_scores,
    peer_scores,
    runs,
    short_runs,
    tuning,
)
from benchmarks.evidence.cases import Case
from benchmarks.figures import print_table

SETS = {"tuning": tuning.CASES, "short": short_runs.CASES, "held-out": held_out.CASES}
PARTS = ("agentlog", "peers", "fix", "descriptors")


def main() -> None:
    options = _options()
    parts = options.part or PARTS
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.keep or Path(scratch)).resolve() / ("no-chores" if options.no_chores else "")
        if options.cases:
            cases = outside.record_all(options.cases, options.venvs, folder / "outside", options.only)
            title = f"The context and `why`, on {len(cases)} outside cases"
            _show(title, *own_scores.score(cases, folder / "outside"))
            return
        if options.fit:
            _record(tuning.CASES, ["agentlog"], folder)
            fitting.write_weights(tuning.CASES, folder / "agentlog")
            return
        for title in options.set or SETS:
            cases = {name: case for name, case in SETS[title].items() if name in (options.only or [name])}
            if options.no_chores:
                cases = {name: replace(case, has_chores=False) for name, case in cases.items()}
            if cases:
                _measure(f"{len(cases)} {title} bugs", cases, _parts_for(title, parts), folder)
    if "descriptors" in parts:
        _show("Descriptors, in tokens", descriptors.table(), [])


def _parts_for(title: str, parts: list[str]) -> list[str]:
    return [part for part in parts if title != "short" or part == "agentlog"]


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.evidence", description=__doc__)
    parser.add_argument("--part", choices=PARTS, action="append", help="by default, all")
    parser.add_argument("--set", choices=SETS, action="append", help="by default, all")
    parser.add_argument("--only", nargs="+", metavar="BUG", help="only the bugs of these names")
    parser.add_argument(
        "--keep", type=Path, metavar="FOLDER", help="keep the runs here, and reuse those found"
    )
    parser.add_argument("--cases", type=Path, metavar="FOLDER", help="score this folder of agents instead")
    parser.add_argument(
        "--venvs", type=Path, metavar="FOLDER", help="holds virtualenvs with their frameworks"
    )
    parser.add_argument("--no-chores", action="store_true", help="leave out the unrelated steps")
    parser.add_argument("--fit", action="store_true", help="only fit the weights of `why`'s leads anew")
    return parser.parse_args()


def _record(cases: Mapping[str, Case], tools: list[str], folder: Path) -> None:
    jobs = [(name, case, tool, folder / tool / name) for tool in tools for name, case in cases.items()]
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda job: runs.record(*job), jobs))


def _measure(title: str, cases: Mapping[str, Case], parts: list[str], folder: Path) -> None:
    tools = ["agentlog"] if {"agentlog", "fix"} & {*parts} else []
    tools += runs.PEER_TOOLS if "peers" in parts else ()
    _record(cases, tools, folder)
    with ThreadPoolExecutor(2) as pool:
        if "agentlog" in parts:
            _show(f"The context and `why`, on {title}", *own_scores.score(cases, folder / "agentlog"))
        if "peers" in parts:
            _show(f"Peers with all the facts, on {title}", peer_scores.score(cases, folder), [])
        if "fix" in parts:
            ends = list(
                pool.map(lambda name: fixes.outcome(name, cases[name], folder / "agentlog" / name), cases)
            )
            table = [list(fixes.OUTCOMES), [str(ends.count(outcome)) for outcome in fixes.OUTCOMES]]
            notes = [f"{name}: {end}" for name, end in zip(cases, ends, strict=True) if end != "declined"]
            _show(f"agentlog fix, on {title}", table, notes)


def _show(title: str, table: own_scores.Table, notes: list[str]) -> None:
    print(f"\n### {title}")
    print_table(table[0], table[1:])
    print("".join(f"\n- {note}" for note in notes), flush=True)


if __name__ == "__main__":
    main()
