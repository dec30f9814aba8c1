"""Nothing raises: a node emits its findings to the page but does not return them, so they are wiped."""

from typing import TypedDict

from chores import chores
from langchain.tools import tool
from langchain_openai import ChatOpenAI
from langgraph.config import get_stream_writer
from langgraph.graph import START, StateGraph


class Walk(TypedDict):
    town: str
    stops: list[str]
    blurb: str


@tool
def find_sights(town: str) -> list[str]:
    """List what there is to see."""
    return ["Corn Exchange", "Tanners Bridge", "Abbey Mill"]


def plan_walk(state: Walk):
    stops = find_sights.invoke({"town": state["town"]})
    get_stream_writer()({"stops": stops})
    blurb = ChatOpenAI(model="walk-guide").invoke(f"One line on a walk past {', '.join(stops)}.")
    return {"blurb": blurb.text}


def main():
    app = StateGraph(Walk).add_node(plan_walk).add_edge(START, "plan_walk").compile()
    page = {"town": "Melbury", "stops": [], "blurb": ""}
    chores()
    for mode, data in app.stream(page, stream_mode=["custom", "values"]):
        page = data if mode == "values" else page | data
    chores()
    print(f"{len(page['stops'])} stops on the map. {page['blurb']}")


main()
