"""A node's update breaks the state's schema and is saved all the same, so the history is unreadable."""

import contextlib

from chores import chores
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from pydantic import BaseModel, ValidationError

AISLES = {"flour": "baking", "leeks": "vegetables"}


class Basket(BaseModel):
    dish: str
    goods: list[str] = []
    aisles: list[str] = []


def list_goods(state):
    reply = ChatOpenAI(model="pantry-planner").invoke(f"What goes into {state.dish}? Commas only.")
    return {"goods": reply.text.split(", ")}


def find_aisles(state):
    return {"aisles": [AISLES.get(good) for good in state.goods]}


def plan_walk(state):
    return {"aisles": sorted(state.aisles)}


def main():
    graph = StateGraph(Basket).add_sequence([list_goods, find_aisles, plan_walk])
    shopper = graph.add_edge(START, "list_goods").compile(InMemorySaver())
    thread = {"configurable": {"thread_id": "saturday"}}
    chores()
    with contextlib.suppress(ValidationError):
        shopper.invoke({"dish": "leek pie"}, thread)
    chores()
    print(len(list(shopper.get_state_history(thread))), "checkpoints")


main()
