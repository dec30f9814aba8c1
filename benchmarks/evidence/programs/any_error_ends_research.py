"""Nothing raises: a supervisor treats every failure as a full context, and stops with no notes."""

import asyncio
from typing import TypedDict

from chores import chores
from langchain.tools import tool
from langchain_openai import ChatOpenAI
from langgraph.graph import START, StateGraph
from langgraph.types import Command


class Inquiry(TypedDict):
    topics: list[str]
    notes: list[str]
    report: str


@tool
async def research_topic(topic: str) -> str:
    """Look a topic up."""
    if topic == "salt tax":
        raise ConnectionError("the archive closed the connection")
    return "The pans at Lymington closed in 1865."


async def supervise(state):
    try:
        notes = await asyncio.gather(*(research_topic.ainvoke({"topic": each}) for each in state["topics"]))
    except Exception as error:
        if "context length" in str(error) or error:
            return Command(goto="write_up")
    return Command(goto="write_up", update={"notes": notes})


async def write_up(state):
    reply = await ChatOpenAI(model="salt-historian").ainvoke(f"Write a report. Findings: {state['notes']}")
    return {"report": reply.content}


def main():
    app = StateGraph(Inquiry).add_node(supervise).add_node(write_up).add_edge(START, "supervise").compile()
    chores()
    state = asyncio.run(app.ainvoke({"topics": ["salt pans", "salt tax"], "notes": []}))
    chores()
    print(state["report"])


main()
