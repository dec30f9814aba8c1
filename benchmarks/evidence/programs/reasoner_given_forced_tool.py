"""A research graph that searches and then reflects on what it found."""

from typing import TypedDict

from chores import amid_chores
from langchain_openai import ChatOpenAI
from langgraph.graph import START, StateGraph
from pydantic import BaseModel


class Research(TypedDict, total=False):
    topic: str
    query: str
    enough: bool


class Query(BaseModel):
    text: str


class Reflection(BaseModel):
    enough: bool


def structured(model, schema, prompt):
    return ChatOpenAI(model=model).with_structured_output(schema, method="function_calling").invoke(prompt)


def write_query(state):
    return {"query": structured("quick-chat", Query, f"One search for: {state['topic']}").text}


def reflect(state):
    return {"enough": structured("slow-reasoner", Reflection, f"Will '{state['query']}' do?").enough}


def main():
    graph = StateGraph(Research).add_sequence([write_query, reflect]).add_edge(START, "write_query")
    with amid_chores():
        print(graph.compile().invoke({"topic": "why eels migrate"})["enough"])


main()
