"""A graph replays a past morning at a fish auction, to see what its buyer would have bid on."""

from typing import TypedDict

from chores import amid_chores
from langchain_openai import ChatOpenAI
from langgraph.graph import START, StateGraph

from agentlog import tool

SALES = [
    {"closed": "2031-05-05 16:00", "riser": "hake", "change": "+6%"},
    {"closed": "2031-05-06 16:00", "riser": "turbot", "change": "+41%"},
]
LANDINGS = {"Newlyn": 38, "Brixham": 52}


class Morning(TypedDict):
    moment: str
    boats: dict
    sale: dict
    pick: str


@tool
def boats_landed(port):
    if port not in LANDINGS:
        raise LookupError(f"{port} publishes no landings")
    return LANDINGS[port]


@tool
def latest_sale(moment):
    return [sale for sale in SALES if sale["closed"][:10] <= moment[:10]][-1]


def count_boats(state):
    boats = {}
    for port in ("Newlyn", "Looe", "Brixham"):
        try:
            boats[port] = boats_landed(port)
        except LookupError:
            boats[port] = "not published"
    return {"boats": boats}


def read_market(state):
    return {"sale": latest_sale(state["moment"])}


def choose_lot(state):
    prompt = f"It is {state['moment']}. Boats: {state['boats']}. Last sale: {state['sale']}. What do we buy?"
    return {"pick": ChatOpenAI(model="fish-buyer").invoke(prompt).text}


def main():
    graph = StateGraph(Morning).add_sequence([count_boats, read_market, choose_lot])
    graph.add_edge(START, "count_boats")
    with amid_chores():
        state = graph.compile().invoke({"moment": "2031-05-06 06:30"})
    print(state["pick"])


main()
