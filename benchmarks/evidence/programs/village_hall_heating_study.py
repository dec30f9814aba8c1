"""A research graph compares ways to heat a village hall."""

import asyncio
from typing import TypedDict

from chores import amid_chores
from langchain_openai import ChatOpenAI
from langgraph.graph import START, StateGraph
from langgraph.types import Command

ROUNDS = [["oil boiler"], ["heat pump", "wood pellets"]]


class Study(TypedDict):
    round: int
    notes: list
    report: str


def is_too_long(error):
    return "context length" in str(error)


async def look_into(topic):
    reply = await ChatOpenAI(model="heating-researcher", max_retries=0).ainvoke(f"Yearly cost: {topic}?")
    return reply.text


async def supervise(state):
    if state["round"] == len(ROUNDS):
        return Command(goto="write_up")
    try:
        found = [await look_into(topic) for topic in ROUNDS[state["round"]]]
    except Exception as error:
        if is_too_long(error) or state["notes"] is not None:
            return Command(goto="write_up")
        raise
    return Command(goto="supervise", update={"round": state["round"] + 1, "notes": state["notes"] + found})


async def write_up(state):
    reply = await ChatOpenAI(model="study-writer").ainvoke(f"Name the cheapest heating. {state['notes']}")
    return {"report": reply.text}


def main():
    graph = StateGraph(Study).add_node(supervise).add_node(write_up).add_edge(START, "supervise")
    with amid_chores():
        state = asyncio.run(graph.compile().ainvoke({"round": 0, "notes": []}))
    print(state["report"])


main()
