"""A prose reply parses to None, not to an error, so the repair retry never runs and the job gives up."""

import sys
from typing import TypedDict

from chores import chores
from langchain_openai import ChatOpenAI
from langgraph.graph import START, StateGraph
from pydantic import BaseModel, ValidationError

from agentlog import tool


class Bid(BaseModel):
    ceiling: int


class Lot(TypedDict, total=False):
    lot: str
    sales: list[int]
    bid: Bid | None


@tool
def past_sales(lot, archive):
    if archive == "premium":
        raise PermissionError("the premium archive needs a subscription")
    return [340, 410, 385]


def research(state):
    try:
        return {"sales": past_sales(state["lot"], "premium")}
    except PermissionError:
        return {"sales": past_sales(state["lot"], "public")}


def decide(state):
    model = ChatOpenAI(model="auction-buyer").with_structured_output(Bid, method="function_calling")
    prompt = f"Set a ceiling for the {state['lot']}. Like pieces fetched {state['sales']}."
    try:
        return {"bid": model.invoke(prompt)}
    except ValidationError:
        return {"bid": model.invoke(f"{prompt} Call Bid with a whole number.")}


def main():
    graph = StateGraph(Lot).add_sequence([research, decide]).add_edge(START, "research").compile()
    chores()
    state = graph.invoke({"lot": "oak dresser"})
    chores()
    if state["bid"] is None:
        sys.exit("no decision for the oak dresser")
    print(state["bid"].ceiling)


main()
