"""A reducer keeps old faults when a node returns none, so a mended label is rewritten until the limit."""

import operator
from typing import Annotated, TypedDict

from chores import amid_chores
from langchain_openai import ChatOpenAI
from langgraph.graph import END, START, StateGraph

from agentlog import tool


class Job(TypedDict, total=False):
    label: str
    faults: Annotated[list[str], operator.add]


@tool
def reserve_printer(name):
    if name == "packing-room":
        raise BlockingIOError("another job holds the packing-room printer")
    return name


def draft_label(state):
    prompt = f"Write a label for walnut pesto. Put right: {state['faults']}"
    return {"label": ChatOpenAI(model="label-writer").invoke(prompt).content}


def check_label(state):
    return {"faults": [] if "Contains nuts" in state["label"] else ["allergen warning missing"]}


def main():
    graph = StateGraph(Job).add_sequence([draft_label, check_label]).add_edge(START, "draft_label")
    graph.add_conditional_edges("check_label", lambda state: "draft_label" if state["faults"] else END)
    with amid_chores():
        try:
            printer = reserve_printer("packing-room")
        except BlockingIOError:
            printer = reserve_printer("office")
        print(f"{printer}: {graph.compile().invoke({'faults': []}, {'recursion_limit': 8})['label']}")


main()
