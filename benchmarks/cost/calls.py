"""Model calls, tools and crashes, in short rounds that go from one contender to the next."""

import contextlib
import itertools
import random
import statistics
from collections.abc import Iterator, Mapping
from pathlib import Path

from benchmarks.contenders import OURS, OURS_ON_SPANS, PEERS, SENTRY, UNTRACED
from benchmarks.cost.worker import Worker
from benchmarks.cost.workloads import SHAPES
from benchmarks.figures import less, milliseconds, print_table, ratio

Turn = tuple[Worker, tuple[str, ...], int]
"""Who runs which workload, and how often in a round."""


def report(folder: Path, rounds: int) -> None:
    with contextlib.ExitStack() as stack:
        workers = {
            name: stack.enter_context(contextlib.closing(Worker(name, folder / str(number))))
            for number, name in enumerate((UNTRACED, OURS, OURS_ON_SPANS, *PEERS, SENTRY))
        }
        print_table(
            ("Call", "Untraced", *PEERS, OURS, "÷ cheapest peer", "with content on spans"),
            _model_rows(workers, rounds),
        )
        print_table(("Case", "Ours, ms", "Against", "Its ms", "Ratio"), _other_rows(workers, rounds))


def _interleaved(turns: Mapping[str, Turn], rounds: int) -> dict[str, list[float]]:
    seconds: dict[str, list[float]] = {name: [] for name in turns}
    order = random.Random(0)
    for _ in range(rounds):
        for name in order.sample(list(turns), len(turns)):
            worker, workload, count = turns[name]
            seconds[name].append(worker.seconds_each(workload, count))
    return seconds


def _model_rows(workers: Mapping[str, Worker], rounds: int) -> Iterator[list[str]]:
    for shape, sdk, mode in itertools.product(SHAPES, ("openai", "anthropic"), ("sync", "async")):
        if shape == "200 unseen messages" and mode == "async":
            continue
        workload, count = ("model", sdk, mode, shape), SHAPES[shape].calls_a_round
        turns = {name: (worker, workload, count) for name, worker in workers.items() if name != SENTRY}
        seconds = _interleaved(turns, rounds)
        added = {name: less(each, seconds[UNTRACED]) for name, each in seconds.items()}
        cheapest = min((added[peer] for peer in PEERS), key=statistics.median)
        yield [
            f"{shape}, {sdk}, {mode}",
            milliseconds(seconds[UNTRACED]),
            *(milliseconds(added[name]) for name in (*PEERS, OURS)),
            ratio(added[OURS], cheapest),
            ratio(added[OURS_ON_SPANS], cheapest),
        ]


def _other_rows(workers: Mapping[str, Worker], rounds: int) -> Iterator[list[str]]:
    seconds = _interleaved(
        {
            "span": (workers[UNTRACED], ("span", "empty"), 100),
            "filled": (workers[UNTRACED], ("span", "filled"), 100),
            "plain": (workers[UNTRACED], ("tool", "plain"), 5000),
            "off": (workers[UNTRACED], ("tool", "wrapped"), 5000),
            "tool": (workers[OURS], ("tool", "wrapped"), 100),
            "on spans": (workers[OURS_ON_SPANS], ("tool", "wrapped"), 100),
            "crash": (workers[OURS], ("crash", "agentlog"), 4),
            "sentry": (workers[SENTRY], ("crash", "sentry"), 4),
        },
        2 * rounds,
    )
    for case, ours, against, theirs in (
        ("wrapped tool", less(seconds["tool"], seconds["plain"]), "an empty span", seconds["span"]),
        ("with content on spans", less(seconds["on spans"], seconds["plain"]), "the same", seconds["span"]),
        ("the SDK's share: a span with a tool's attributes", seconds["filled"], "the same", seconds["span"]),
        ("capturing a crash, 10 frames", seconds["crash"], "sentry-sdk", seconds["sentry"]),
        ("`@tool` while off", less(seconds["off"], seconds["plain"]), "the bare call", seconds["plain"]),
    ):
        medians = [f"{statistics.median(each) * 1000:.2g}" for each in (ours, theirs)]
        yield [case, medians[0], against, medians[1], ratio(ours, theirs)]
