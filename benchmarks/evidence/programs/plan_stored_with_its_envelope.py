"""A planner stores the whole message in place of its text, and the next node finds no field of the plan."""

import json
from typing import TypedDict

from chores import amid_chores
from langchain_openai import ChatOpenAI
from langgraph.graph import START, StateGraph
from pydantic import BaseModel


class Outline(BaseModel):
    heading: str
    stages: list[str]


class Study(TypedDict, total=False):
    topic: str
    draft: str
    outline: Outline


def draft_outline(state):
    reply = ChatOpenAI(model="study-planner").invoke(f"Outline as JSON, heading and stages: {state['topic']}")
    return {"draft": reply.model_dump_json(exclude_none=True)}


def accept_outline(state):
    return {"outline": Outline.model_validate(json.loads(state["draft"]))}


def main():
    graph = StateGraph(Study).add_sequence([draft_outline, accept_outline]).add_edge(START, "draft_outline")
    with amid_chores():
        print(graph.compile().invoke({"topic": "peat bogs"})["outline"].heading)


main()
