"""Nothing raises: two machines have no owner, and grouping by owner leaves their cost out of the total."""

import pandas as pd
from chores import chores

from agentlog import tool

OWNERS = ["search", "payments", "mobile"]


@tool
def cloud_costs(month):
    rows = [{"machine": f"vm-{number}", "owner": OWNERS[number % 3], "usd": 120} for number in range(18)]
    rows.insert(8, {"machine": "gpu-trainer-1", "owner": None, "usd": 2900})
    rows.insert(13, {"machine": "gpu-trainer-2", "owner": None, "usd": 3150})
    return rows


@tool
def report_spend(month, by_owner, total):
    return f"{month}: {total}"


def by_owner(month):
    return pd.DataFrame(cloud_costs(month)).groupby("owner")["usd"].sum().to_dict()


chores()
spend = by_owner("2031-02")
chores()
print(report_spend("2031-02", spend, sum(spend.values())))
