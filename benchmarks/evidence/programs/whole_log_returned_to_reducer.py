"""Each node returns the whole log to a reducer that adds, so the log doubles until it is too long to post."""

import operator
from typing import Annotated, TypedDict

from chores import chores
from langchain_openai import ChatOpenAI
from langgraph.graph import START, StateGraph

from agentlog import tool


class Job(TypedDict):
    fault: str
    log: Annotated[list[str], operator.add]


def diagnose(state):
    state["log"].append(ChatOpenAI(model="pump-fitter").invoke(f"Diagnose: {state['fault']}").content)
    return state


def order_part(state):
    state["log"].append("seal ordered")
    return state


def book_visit(state):
    state["log"].append("visit booked")
    return state


@tool
def post_log(lines):
    if len(lines) > 10:
        raise ValueError(f"a job card holds 10 lines, not {len(lines)}")
    return len(lines)


def main():
    graph = StateGraph(Job).add_sequence([diagnose, order_part, book_visit]).add_edge(START, "diagnose")
    chores()
    job = graph.compile().invoke({"fault": "the pump drips", "log": ["job opened"]})
    chores()
    print(post_log(job["log"]))


main()
