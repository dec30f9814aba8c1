"""Two nodes that run at once both write a key of the graph's state that has no reducer."""

from typing import TypedDict

from chores import amid_chores
from langchain_openai import ChatOpenAI
from langgraph.graph import START, StateGraph


class Research(TypedDict, total=False):
    company: str
    findings: list


def financial_analyst(state):
    return {"findings": [ChatOpenAI(model="analyst").invoke(f"Finances of {state['company']}?").content]}


def news_scanner(state):
    return {"findings": [ChatOpenAI(model="analyst").invoke(f"News of {state['company']}?").content]}


def main():
    graph = StateGraph(Research)
    for node in (financial_analyst, news_scanner):
        graph.add_node(node).add_edge(START, node.__name__)
    with amid_chores():
        print(graph.compile().invoke({"company": "Harbin Looms"}))


main()
