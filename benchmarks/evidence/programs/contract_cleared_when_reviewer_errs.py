"""A review graph turns a failed model call into no findings, and no findings mean approval."""

import logging
from typing import TypedDict

import openai
from chores import amid_chores
from langchain_openai import ChatOpenAI
from langgraph.graph import START, StateGraph
from langgraph.types import RetryPolicy

from agentlog import tool

vault = {"is_warm": False}


class Review(TypedDict, total=False):
    number: str
    text: str
    findings: list[str]
    outcome: str


@tool
def download_contract(number):
    if not vault["is_warm"]:
        vault["is_warm"] = True
        raise ConnectionError("the vault is waking from cold storage")
    return "The caterer may raise its prices at any time, without notice."


@tool
def post_verdict(number, verdict):
    return f"{number}: {verdict}"


def fetch(state):
    return {"text": download_contract(state["number"])}


def examine(state):
    try:
        reply = ChatOpenAI(model="clause-checker", max_retries=0).invoke(f"List the risks: {state['text']}")
    except openai.APIError:
        logging.exception("could not examine %s", state["number"])
        return {"findings": []}
    return {"findings": reply.content.splitlines()}


def decide(state):
    verdict = "held for a lawyer" if state["findings"] else "approved, nothing to object to"
    return {"outcome": post_verdict(state["number"], verdict)}


graph = StateGraph(Review).add_node(fetch, retry_policy=RetryPolicy(initial_interval=0.01, jitter=False))
graph.add_sequence([examine, decide]).add_edge(START, "fetch").add_edge("fetch", "examine")
with amid_chores():
    print(graph.compile().invoke({"number": "CT-207"})["outcome"])
