"""Prints how the cost of redaction grows with text that is all clues, as ratios from one run."""

import argparse
import time

from agentlog.values import describe, redact_text
from benchmarks import processes
from benchmarks.figures import print_table, ratio

CLUES = (
    "?code=a",
    "://hook.a/",
    "exceeded with url: /",
    "$6$",
    "scrypt:",
    "key=aB1-",  # Without the dash, a long run is passed over as base64.
    "connect(a,",
    "pin 111 ",
    "tiger ",
)
FEW, MANY = 400, 4000
COMMANDS = 3000


def seconds(text: str) -> float:
    started = time.process_time()
    redact_text(text)
    return time.process_time() - started


def cost_ratio(text: str, baseline: str, rounds: int) -> str:
    seconds(text)  # The first use compiles the patterns.
    tops, bottoms = zip(*((seconds(text), seconds(baseline)) for _ in range(rounds)), strict=True)
    return ratio(tops, bottoms, digits=1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=9)
    rounds = parser.parse_args().rounds
    processes.stay_on_one_core()
    describe("tiger", "password")  # So that each "tiger" is a known password.

    print(f"\n## Redaction\n\nRatios of CPU time, {rounds} rounds. Linear growth is {MANY // FEW}.")
    print_table(
        ("Repeated text", f"{MANY:,} times against {FEW}"),
        ((f"`{clue}`", cost_ratio(clue * MANY, clue * FEW, rounds)) for clue in CLUES),
    )
    # Each flag looks back for its program, and must not read all the earlier ones.
    known, unknown = (f"'{program}', '-p', " * COMMANDS for program in ("mysql", "mysqx"))
    print_table(
        ("Repeated text", "Against a program that takes no password"),
        [("`'mysql', '-p', `", cost_ratio(known, unknown, rounds))],
    )


main()
