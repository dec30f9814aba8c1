"""A search tool returns its exception as text, and a node loops over the letters as if they were hits."""

from typing import TypedDict

from chores import amid_chores
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI
from langgraph.graph import START, StateGraph


class Answering(TypedDict, total=False):
    question: str
    query: str
    documents: str


@tool
def web_results(query: str):
    """Search the web."""
    try:
        raise ConnectionError("432 plan limit reached")
    except ConnectionError as error:
        return repr(error)


def rewrite(state):
    return {"query": ChatOpenAI(model="rewriter").invoke(f"As a search: {state['question']}").content}


def search(state):
    hits = web_results.invoke(state["query"])
    return {"documents": "\n".join([hit["content"] for hit in hits])}


with amid_chores():
    graph = StateGraph(Answering).add_sequence([rewrite, search]).add_edge(START, "rewrite").compile()
    print(graph.invoke({"question": "Who won the regatta?"}))
