"""Prints the tables of the Evidence section of docs/benchmarks.md."""

from __future__ import annotations

import argparse
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.evidence import descriptors, fixes, held_out, runs, tuning
from benchmarks.evidence.scores import Table, score
from benchmarks.figures import print_table

SETS = {"tuning": tuning.CASES, "held-out": held_out.CASES}
PARTS = ("facts", "fix", "descriptors")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.evidence", description=__doc__)
    parser.add_argument("--part", choices=PARTS, action="append", help="by default, all")
    parser.add_argument("--set", choices=SETS, action="append", help="by default, both")
    parser.add_argument(
        "--keep", type=Path, metavar="FOLDER", help="keep the runs here, and reuse those found"
    )
    options = parser.parse_args()
    parts = options.part or PARTS
    with tempfile.TemporaryDirectory() as scratch:
        for title in options.set or SETS if {"facts", "fix"} & {*parts} else ():
            _measure(title, parts, (options.keep or Path(scratch)).resolve())
    if "descriptors" in parts:
        _show("Descriptors, in tokens", descriptors.table(), [])


def _measure(title: str, parts: list[str], folder: Path) -> None:
    cases = SETS[title]
    if not cases:
        print(f"\nThe {title} set is empty.")
        return
    tools = runs.TOOLS if "facts" in parts else ("agentlog",)
    jobs = [(name, case, tool, folder / tool / name) for tool in tools for name, case in cases.items()]
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda job: runs.record(*job), jobs))
        if "facts" in parts:
            _show(f"Bugs with all their facts, of {len(cases)} ({title})", *score(cases, folder))
        if "fix" in parts:
            ends = list(
                pool.map(lambda name: fixes.outcome(name, cases[name], folder / "agentlog" / name), cases)
            )
            table = [list(fixes.OUTCOMES), [str(ends.count(outcome)) for outcome in fixes.OUTCOMES]]
            notes = [f"{name}: {end}" for name, end in zip(cases, ends, strict=True) if end != "declined"]
            _show(f"agentlog fix ({title})", table, notes)


def _show(title: str, table: Table, notes: list[str]) -> None:
    print(f"\n### {title}")
    print_table(table[0], table[1:])
    print("".join(f"\n- {note}" for note in notes), flush=True)


if __name__ == "__main__":
    main()
