"""A subgraph hands back a counter that it never wrote, the reducer adds it again, and attempts run out."""

import operator
from typing import Annotated, TypedDict

from chores import amid_chores
from langchain_openai import ChatOpenAI
from langgraph.graph import END, START, StateGraph

MOST_ATTEMPTS = 4


class Job(TypedDict, total=False):
    slogan: str
    fits: bool
    attempts: Annotated[int, operator.add]


def write_slogan(state):
    reply = ChatOpenAI(model="copywriter").invoke(f"A bakery slogan, shorter than: {state.get('slogan')}")
    return {"slogan": reply.content, "attempts": 1}


def measure(state):
    return {"fits": len(state["slogan"]) <= 15}


def after_review(state):
    if state["fits"]:
        return END
    if state["attempts"] >= MOST_ATTEMPTS:
        raise RuntimeError(f"no slogan fits after {state['attempts']} attempts")
    return "write_slogan"


def main():
    review = StateGraph(Job).add_node(measure).add_edge(START, "measure").compile()
    graph = StateGraph(Job).add_node(write_slogan).add_node("review", review)
    graph.add_edge(START, "write_slogan").add_edge("write_slogan", "review")
    graph.add_conditional_edges("review", after_review)
    with amid_chores():
        print(graph.compile().invoke({})["slogan"])


main()
