"""A reducer extends its list in place, and a conditional edge applies the node's update a second time."""

from typing import Annotated, TypedDict

from chores import chores
from langchain_openai import ChatOpenAI
from langgraph.graph import END, START, StateGraph

from agentlog import tool

taken = set()


def gather(seats, more):
    seats.extend(more)
    return seats


class Party(TypedDict):
    wish: str
    seats: Annotated[list, gather]


def choose_seat(state):
    return {"seats": [ChatOpenAI(model="usher").invoke(f"Name one seat: {state['wish']}").content]}


def has_seat(state):
    return END if state["seats"] else "choose_seat"


@tool
def hold_seat(seat):
    if seat in taken:
        raise ValueError(f"seat {seat} is held already")
    taken.add(seat)


def main():
    graph = StateGraph(Party).add_node(choose_seat).add_edge(START, "choose_seat")
    app = graph.add_conditional_edges("choose_seat", has_seat).compile()
    chores()
    party = app.invoke({"wish": "on the aisle, near the back", "seats": []})
    chores()
    for seat in party["seats"]:
        hold_seat(seat)
    print(party["seats"])


main()
