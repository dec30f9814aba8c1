"""The last item of a graph's stream is read as the end state, though it is the last node's update."""

from typing import TypedDict

from chores import amid_chores
from langchain_openai import ChatOpenAI
from langgraph.graph import END, START, StateGraph


class Search(TypedDict):
    clue: str
    best: str


def first_guess(state):
    return {"best": ChatOpenAI(model="solver").invoke(f"Solve: {state['clue']}").text}


def improve(state):
    return {"best": ChatOpenAI(model="solver").invoke(f"Not {state['best']}. Solve: {state['clue']}").text}


def fits(state):
    return END if len(state["best"]) == 7 else "improve"


def main():
    graph = StateGraph(Search).add_sequence([first_guess, improve]).add_edge(START, "first_guess")
    app = graph.add_conditional_edges("improve", fits).compile()
    with amid_chores():
        *_, last = app.stream({"clue": "Shelter for boats (7)"})
        print(last[END]["best"])


main()
