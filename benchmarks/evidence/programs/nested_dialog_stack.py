"""A subgraph's whole stack is pushed onto its parent's as one entry, so the top of the stack is a list."""

from typing import Annotated, TypedDict

from chores import chores
from langchain_openai import ChatOpenAI
from langgraph.graph import START, StateGraph

QUEUES = {"luggage": "queue 4", "refunds": "queue 9"}


def push(stack, desk):
    return [*stack, desk]


class Dialog(TypedDict, total=False):
    message: str
    desks: Annotated[list, push]


def pick_desk(state):
    reply = ChatOpenAI(model="desk-picker").invoke(f"One of {list(QUEUES)}: {state['message']}")
    return {"desks": reply.content}


def main():
    intake = StateGraph(Dialog).add_node(pick_desk).add_edge(START, "pick_desk").compile()
    graph = StateGraph(Dialog).add_node("intake", intake).add_edge(START, "intake").compile()
    chores()
    state = graph.invoke({"message": "My suitcase went to Porto."})
    chores()
    print(QUEUES[state["desks"][-1]])


main()
