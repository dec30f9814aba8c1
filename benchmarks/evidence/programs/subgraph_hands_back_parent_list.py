"""A graph that books the legs of a trip and pays for them."""

import operator
from typing import Annotated, TypedDict

from chores import amid_chores
from langchain_openai import ChatOpenAI
from langgraph.graph import START, StateGraph

from agentlog import tool


class Trip(TypedDict):
    city: str
    fares: Annotated[list[int], operator.add]


@tool
def charge_card(euros):
    if euros > 600:
        raise PermissionError(f"{euros} euros is over the trip's allowance of 600")
    return f"paid {euros}"


def book_train(state):
    return {"fares": [int(ChatOpenAI(model="rail-agent").invoke(f"Fare to {state['city']}?").content)]}


def book_room(state):
    return {"fares": [int(ChatOpenAI(model="hotel-agent").invoke(f"Room in {state['city']}?").content)]}


def pay(state):
    print(charge_card(sum(state["fares"])))


def main():
    lodging = StateGraph(Trip).add_node(book_room).add_edge(START, "book_room").compile(name="lodging")
    graph = StateGraph(Trip).add_sequence([book_train, ("stay", lodging), pay]).add_edge(START, "book_train")
    with amid_chores():
        graph.compile().invoke({"city": "Graz", "fares": []})


main()
