"""A router returns a worker's name before it looks at the count of rounds, so its guard never acts."""

from typing import TypedDict

from chores import amid_chores
from langchain_openai import ChatOpenAI
from langgraph.graph import END, START, StateGraph


class Study(TypedDict):
    rounds: int
    max_rounds: int
    chart: str
    next_worker: str


def choose_worker(state):
    prompt = f"The chart so far: {state['chart']}. Name the next worker, or say FINISH."
    return {"next_worker": ChatOpenAI(model="study-lead").invoke(prompt).content}


def plotter(state):
    return {"chart": "tides by month, as bars", "rounds": state["rounds"] + 1}


def route(state):
    if state["next_worker"] == "plotter":
        return "plotter"
    if state["next_worker"] == "FINISH" or state["rounds"] >= state["max_rounds"]:
        return END
    return "choose_worker"


def main():
    graph = StateGraph(Study).add_node(choose_worker).add_node(plotter).add_edge(START, "choose_worker")
    app = graph.add_conditional_edges("choose_worker", route).add_edge("plotter", "choose_worker").compile()
    with amid_chores():
        state = app.invoke({"rounds": 0, "max_rounds": 3, "chart": "none"}, {"recursion_limit": 14})
    print(state["chart"])


main()
