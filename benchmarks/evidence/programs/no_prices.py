"""A price service answers a failure with an empty list, and the table made of it has no columns."""

import pandas as pd
from chores import chores

from agentlog import tool


@tool
def get_prices(ticker):
    if ticker == "KOVA":
        return []
    return [{"time": f"2031-03-0{day}", "close": ord(ticker[0]) + day / 4} for day in range(3, 8)]


def prices_to_table(prices):
    table = pd.DataFrame(prices)
    table["date"] = pd.to_datetime(table["time"])
    return table.set_index("date")


def main():
    chores()
    history = {ticker: get_prices(ticker) for ticker in ("ALDR", "BRCH", "KOVA", "MESA", "PINE")}
    chores()
    for ticker, prices in history.items():
        print(ticker, prices_to_table(prices)["close"].std())


main()
