"""The column name has the wrong case; a NaN is normal."""

import pandas as pd

from agentlog import tool


@tool
def load_sales():
    return pd.DataFrame(
        {"region": ["N", "S", "E"], "sales": [10.5, 20.25, 7.0], "discount": [0.1, float("nan"), 0.2]}
    )


df = load_sales()
print(df["Sales"].sum())
