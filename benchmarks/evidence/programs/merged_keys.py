"""Two tables spell their key differently, so their join is empty and has no first row."""

import pandas as pd
from chores import chores

from agentlog import tool


@tool
def load_orders(day):
    return pd.DataFrame({"shop": ["ams-01", "ber-02", "cph-03"] * 20, "total": range(60)})


@tool
def load_shops(country):
    return pd.DataFrame({"shop": ["AMS-01", "BER-02", "CPH-03"], "manager": ["Ines", "Jon", "Kai"]})


def best_manager(joined):
    return joined.sort_values("total").iloc[-1]["manager"]


def main():
    joined = load_orders("monday").merge(load_shops("all"), on="shop")
    chores()
    print(best_manager(joined))


chores()
main()
