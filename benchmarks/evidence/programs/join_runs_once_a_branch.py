"""Nothing raises: two branches of unequal length lead to one node, which so runs twice and bills twice."""

import operator
from typing import Annotated, TypedDict

from chores import amid_chores
from langchain_openai import ChatOpenAI
from langgraph.graph import START, StateGraph


class Party(TypedDict):
    guests: int
    dish: str
    costs: Annotated[list, operator.add]
    bills: Annotated[list, operator.add]


def price_marquee(state):
    return {"costs": [640]}


def choose_dish(state):
    return {"dish": ChatOpenAI(model="caterer").invoke(f"One dish for {state['guests']} guests?").text}


def price_dish(state):
    return {"costs": [{"paella": 13, "hotpot": 9}[state["dish"]] * state["guests"]]}


def send_bill(state):
    return {"bills": [sum(state["costs"])]}


def main():
    graph = StateGraph(Party).add_node(price_marquee).add_sequence([choose_dish, price_dish, send_bill])
    graph.add_edge(START, "price_marquee").add_edge(START, "choose_dish")
    graph.add_edge("price_marquee", "send_bill")
    with amid_chores():
        state = graph.compile().invoke({"guests": 35})
    print("billed", sum(state["bills"]))


main()
