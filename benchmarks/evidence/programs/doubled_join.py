"""Nothing raises: an account that has moved is listed twice, so a join counts its sales twice."""

import pandas as pd
from chores import chores

from agentlog import tool


@tool
def load_accounts(country):
    rows = [{"account": f"K-{200 + number}", "city": "Breda", "current": True} for number in range(16)]
    rows[7]["city"] = "Leiden"
    rows.insert(7, {"account": "K-207", "city": "Utrecht", "current": False})
    return pd.DataFrame(rows)


@tool
def load_bookings(quarter):
    return pd.DataFrame(
        [{"account": f"K-{200 + number}", "euros": 500 + 25 * number} for number in range(16)]
    )


@tool
def publish_revenue(quarter, euros):
    return "published"


chores()
sales = load_bookings("2031-Q1").merge(load_accounts("NL"), on="account")
chores()
revenue = int(sales["euros"].sum())
publish_revenue("2031-Q1", revenue)
print(revenue)
