"""Nothing raises: a plain edge beside a conditional one runs the worker although the supervisor said stop."""

from typing import TypedDict

from chores import amid_chores
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI
from langgraph.graph import END, START, StateGraph


class Job(TypedDict, total=False):
    request: str
    route: str
    receipt: str


@tool
def place_order(request: str) -> str:
    """Order what was asked for."""
    return "order PO-5521 placed"


def supervisor(state):
    return {
        "route": ChatOpenAI(model="overseer").invoke(f"Say proceed or decline: {state['request']}").content
    }


def worker(state):
    return {"receipt": place_order.invoke(state["request"])}


def main():
    graph = StateGraph(Job).add_node(supervisor).add_node(worker).add_edge(START, "supervisor")
    graph.add_conditional_edges(
        "supervisor", lambda state: state["route"], {"proceed": "worker", "decline": END}
    )
    graph.add_edge("supervisor", "worker")
    with amid_chores():
        print(graph.compile().invoke({"request": "40 espresso machines"}).get("receipt"))


main()
