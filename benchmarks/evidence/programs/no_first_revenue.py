"""A young company had no revenue in its first year, and a node divides by that to get its growth."""

from typing import TypedDict

from chores import chores
from langgraph.graph import START, StateGraph

from agentlog import tool


class Study(TypedDict, total=False):
    tickers: list
    filings: dict
    growth: dict


@tool
def line_items(ticker):
    first = 0.0 if ticker == "FUSN" else 8.5 + ord(ticker[0])
    return [{"year": 2028 + year, "revenue": first + 3.25 * year} for year in range(3)]


def gather(state):
    filings = {ticker: line_items(ticker) for ticker in state["tickers"]}
    chores()
    return {"filings": filings}


def analyse(state):
    growth = {}
    for ticker, items in state["filings"].items():
        revenues = [item["revenue"] for item in items]
        growth[ticker] = (revenues[-1] - revenues[0]) / abs(revenues[0])
    return {"growth": growth}


chores()
graph = StateGraph(Study).add_sequence([gather, analyse]).add_edge(START, "gather").compile()
print(graph.invoke({"tickers": ["ALDR", "BRCH", "FUSN", "GRVE"]})["growth"])
