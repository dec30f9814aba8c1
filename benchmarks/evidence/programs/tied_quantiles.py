"""Most accounts on one plan have made no calls, so two quartiles of their use have the same edge."""

import pandas as pd
from chores import chores

from agentlog import tool

TIERS = ["dormant", "light", "regular", "heavy"]


@tool
def monthly_calls(plan):
    if plan == "hobby":
        return [0, 0, 14, 0, 0, 0, 220, 0, 3, 0, 0, 61]
    return [len(plan) * 40 + 37 * account for account in range(12)]


def heavy_users(calls):
    tiers = pd.qcut(pd.Series(calls), len(TIERS), labels=TIERS)
    return int((tiers == "heavy").sum())


def main():
    chores()
    usage = [monthly_calls(plan) for plan in ("enterprise", "team", "hobby", "education")]
    chores()
    print(sum(heavy_users(calls) for calls in usage))


main()
