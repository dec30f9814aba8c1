"""A thread's id leaves out who was chosen, so a run with another surveyor resumes the old checkpoint."""

import contextlib
from typing import TypedDict

from chores import amid_chores, chores
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from openai import APIError

saver = InMemorySaver()
FINDINGS = {"roof_survey": "two slates have slipped", "damp_survey": "the cellar wall is wet"}


class Survey(TypedDict):
    house: str
    findings: dict
    verdict: str


def value_house(state):
    model = ChatOpenAI(model="valuer", max_retries=0)
    return {"verdict": model.invoke(f"Value {state['house']}: {state['findings']}").text}


def survey(house, kind):
    graph = StateGraph(Survey).add_node(kind, lambda state: {"findings": {kind: FINDINGS[kind]}})
    graph.add_node(value_house).add_edge(START, kind).add_edge(kind, "value_house")
    app, config = graph.compile(checkpointer=saver), {"configurable": {"thread_id": house}}
    return app.invoke(None if saver.get(config) else {"house": house}, config)


def main():
    chores()
    with contextlib.suppress(APIError):
        survey("Mill Cottage", "roof_survey")
    with amid_chores():
        print(survey("Mill Cottage", "damp_survey")["findings"]["damp_survey"])


main()
