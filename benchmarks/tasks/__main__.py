"""Prints the tables of the section "Many tasks" in docs/benchmarks.md."""

import argparse
import json
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from agentlog.journal import lookup
from agentlog.views.failure_groups import failures_in
from benchmarks.figures import print_table
from benchmarks.processes import run_python
from benchmarks.tasks.evals import CHANCE

SIZES = {50: (30, 3), 200: (12, 4), 1000: (3, 5)}
"""By the tasks of an eval: how many evals, and the causes in each."""
NOISE = 0.02
RANDOM_RATES = (0.05, 0.1, 0.3, 0.6)
TIMED_SIZES = (500, 5000)

Groups = list[dict[str, Any]]


def record(folder: Path, evals: list[list[float]]) -> list[dict[str, Any]]:
    output = run_python(folder, "-m", "benchmarks.tasks.evals", json.dumps(evals), AGENTLOG="true").output
    recorded: list[dict[str, Any]] = json.loads(output.splitlines()[-1])
    return recorded


def grouped(folder: Path, evals: list[list[float]]) -> Iterator[tuple[dict[str, str], Groups]]:
    for each in record(folder, evals):
        yield each["truth"], failures_in(lookup.load(folder / ".agentlog", each["session"]))["groups"]


def placed_rightly(truth: dict[str, str], groups: Groups) -> set[str]:
    """A cause's group is the largest in which it is the commonest. A failure by chance belongs in none."""
    right = {task for task, cause in truth.items() if cause == CHANCE}
    taken = {CHANCE}
    for group in groups:
        cause = Counter(truth[task] for task in group["tasks"]).most_common(1)[0][0]
        right -= set(group["tasks"])
        right |= {task for task in group["tasks"] if truth[task] == cause and cause not in taken}
        taken.add(cause)
    return right


def accuracy(folder: Path, first_seed: int, is_verbose: bool) -> Iterator[list[str]]:
    for size, (count, causes) in SIZES.items():
        seeds = range(first_seed, first_seed + count)
        failed = right = invented = 0
        for truth, groups in grouped(
            folder / f"planted-{size}", [[seed, size, causes, NOISE] for seed in seeds]
        ):
            placed = placed_rightly(truth, groups)
            failed, right = failed + len(truth), right + len(placed)
            if is_verbose and len(placed) < len(truth):
                print(Counter(truth[task] for task in truth if task not in placed), Counter(truth.values()))
                print("   ", [(group["count"], group["cause"]) for group in groups])
        rates = [[seed, size, 0, RANDOM_RATES[seed % len(RANDOM_RATES)]] for seed in seeds]
        for _, groups in grouped(folder / f"random-{size}", rates):
            invented += len(groups)
            if is_verbose and groups:
                print("invented:", [(group["count"], group["cause"]) for group in groups])
        share = f"{right} of {failed} ({right / failed:.0%})"
        yield [f"{count} of {size:,} tasks, {causes} causes", share, f"{invented} in {count} evals"]


def timing(folder: Path) -> Iterator[list[str]]:
    seconds: dict[str, list[float]] = {"failures latest": [], "diff latest~1 latest": []}
    for size in TIMED_SIZES:
        for order in (0, 1):
            record(folder / f"timed-{size}", [[1, size, 5, NOISE, order]])
        for command, times in seconds.items():
            times.append(run_python(folder / f"timed-{size}", "-m", "agentlog", *command.split()).cpu_seconds)
    for command, (small, large) in seconds.items():
        yield [f"`{command}`", f"{small:.2f} s", f"{large:.2f} s", f"{large / small:.1f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=3000, help="the first; lower ones were for tuning")
    parser.add_argument("--only", choices=["groups", "time"])
    parser.add_argument("--verbose", action="store_true", help="print each eval that has a mistake")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        if options.only != "time":
            heads = ["Evals", "Failed tasks in the right group", "Groups when failures are random"]
            print_table(heads, accuracy(Path(name), options.seed, options.verbose))
        if options.only != "groups":
            heads = ["Command", *(f"{size:,} tasks" for size in TIMED_SIZES), "Ratio"]
            print_table(heads, timing(Path(name)))


if __name__ == "__main__":
    main()
