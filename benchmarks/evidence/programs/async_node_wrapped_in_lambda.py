"""An async node is added through a plain lambda, so the graph gets a coroutine for its update."""

import asyncio
from typing import TypedDict

from chores import amid_chores
from langchain_openai import ChatOpenAI
from langgraph.graph import START, StateGraph

from agentlog import tool

REVIEWS = {"trailnotes": ["The huts were clean.", "Steep after the lake."]}


class Survey(TypedDict, total=False):
    reviews: list[str]
    themes: str


@tool
def fetch_reviews(site):
    if site not in REVIEWS:
        raise PermissionError(f"{site} does not allow crawlers")
    return REVIEWS[site]


def gather(state):
    reviews = []
    for site in ("peakforum", "trailnotes"):
        try:
            reviews += fetch_reviews(site)
        except PermissionError:
            continue
    return {"reviews": reviews}


async def find_themes(state, model):
    return {"themes": (await model.ainvoke(f"Group by theme: {state['reviews']}")).content}


def main():
    graph = StateGraph(Survey)
    graph.add_node(gather)
    graph.add_node("group_reviews", lambda state: find_themes(state, ChatOpenAI(model="theme-finder")))
    graph.add_edge(START, "gather").add_edge("gather", "group_reviews")
    with amid_chores():
        print(asyncio.run(graph.compile().ainvoke({}))["themes"])


main()
