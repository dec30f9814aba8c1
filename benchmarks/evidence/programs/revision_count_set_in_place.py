"""A reviewer node counts the round in its copy of the state, so the writer starts afresh for ever."""

from typing import TypedDict

from chores import amid_chores
from langchain_openai import ChatOpenAI
from langgraph.graph import END, START, StateGraph


class Job(TypedDict):
    revision: int
    label: str
    verdict: str


def write_label(state: Job):
    prompt = "Write a label for our walnut pesto."
    if state["revision"]:
        prompt = f"Revise this label: {state['label']} The reviewer says: {state['verdict']}"
    return {"label": ChatOpenAI(model="label-writer").invoke(prompt).text}


def review_label(state: Job):
    verdict = ChatOpenAI(model="label-reviewer").invoke(f"Review: {state['label']}").text
    update = {"verdict": verdict, "revision": state["revision"]}
    if verdict != "Approved.":
        state["revision"] += 1
    return update


def after_review(state: Job):
    return END if state["verdict"] == "Approved." or state["revision"] >= 3 else "write_label"


def main():
    graph = StateGraph(Job).add_sequence([write_label, review_label]).add_edge(START, "write_label")
    app = graph.add_conditional_edges("review_label", after_review).compile()
    with amid_chores():
        print(app.invoke({"revision": 0}, {"recursion_limit": 12})["label"])


main()
