"""A table comes with a renamed column, and pandas raises."""

import pandas as pd
from chores import chores

from agentlog import tool


@tool
def load_sales(path):
    return pd.DataFrame({"region": ["north", "south"] * 50, "Revenue ": range(100)})


def report(sales):
    return sales.groupby("region")["revenue"].sum()


chores()
table = load_sales("exports/q3.csv")
chores()
print(report(table).to_dict())
