"""A node changes its state in place and then fails, so its retry adds the same finding a second time."""

from typing import TypedDict

from chores import chores
from langchain_openai import ChatOpenAI
from langgraph.graph import START, StateGraph
from langgraph.types import RetryPolicy
from openai import APIError


class Survey(TypedDict, total=False):
    house: str
    penalties: list[int]
    remark: str


def check_roof(state):
    return {"penalties": [15]}


def check_cellar(state):
    state["penalties"].append(45)
    model = ChatOpenAI(model="damp-surveyor", max_retries=0)
    state["remark"] = model.invoke(f"Describe the damp cellar of {state['house']}.").text
    return state


def main():
    again = RetryPolicy(initial_interval=0.01, jitter=False, retry_on=APIError)
    graph = StateGraph(Survey).add_node(check_roof).add_node(check_cellar, retry_policy=again)
    graph.add_edge(START, "check_roof").add_edge("check_roof", "check_cellar")
    chores()
    survey = graph.compile().invoke({"house": "Mill Cottage"})
    chores()
    score = 100 - sum(survey["penalties"])
    if score < 0:
        raise ValueError(f"a score of {score} is off the scale")
    print(score)


main()
