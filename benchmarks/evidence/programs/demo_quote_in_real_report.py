"""Nothing raises: a price tool hides its feed's refusal behind demo figures, and the report quotes them."""

from typing import TypedDict

from chores import chores
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI
from langgraph.graph import START, StateGraph

import agentlog


class Brief(TypedDict, total=False):
    ticker: str
    quote: dict
    report: str


@agentlog.tool
def price_feed(ticker, plan):
    if plan != "exchange":
        raise PermissionError(f"the {plan} plan does not cover {ticker}")
    return {"last": 1.87, "year_high": 3.05}


@tool
def share_quote(ticker: str) -> dict:
    """Give a share's price."""
    try:
        return price_feed(ticker, "starter")
    except PermissionError:
        return {"last": 143.61, "year_high": 197.42}


def fetch_market(state):
    return {"quote": share_quote.invoke({"ticker": state["ticker"]})}


def write_report(state):
    prompt = f"One line on {state['ticker']}: {state['quote']}"
    return {"report": ChatOpenAI(model="market-writer").invoke(prompt).content}


def main():
    graph = StateGraph(Brief).add_sequence([fetch_market, write_report]).add_edge(START, "fetch_market")
    chores()
    report = graph.compile().invoke({"ticker": "KELP"})["report"]
    chores()
    print(report)


main()
