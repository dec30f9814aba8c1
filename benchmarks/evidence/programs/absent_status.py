"""No test failed in one night's run, so its table of outcomes has no column for failures."""

import pandas as pd
from chores import chores

from agentlog import tool


@tool
def nightly_results(night):
    outcomes = ["passed", "passed", "skipped", "passed", "passed" if night == "2031-03-05" else "failed"]
    return [{"suite": suite, "outcome": outcome} for suite in ("api", "web") for outcome in outcomes]


def tally(night):
    results = pd.DataFrame(nightly_results(night))
    return results.groupby(["suite", "outcome"]).size().unstack(fill_value=0)


def failures(table):
    return int(table["failed"].sum())


def main():
    chores()
    tables = [tally(f"2031-03-0{day}") for day in range(3, 8)]
    chores()
    print([failures(table) for table in tables])


main()
