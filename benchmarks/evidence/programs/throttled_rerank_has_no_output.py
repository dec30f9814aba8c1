"""A throttled reranker answers with a status and no output, whose results are read all the same."""

from dataclasses import dataclass
from types import SimpleNamespace

from chores import amid_chores, ask

from agentlog import tool

allowance = [1]


@dataclass
class Reranked:
    status: int
    message: str = ""
    output: object = None


@tool
def retrieve(question):
    return ["Boots may be returned for 30 days.", "Delivery takes two days."]


@tool
def rerank(question, passages):
    if not allowance:
        return Reranked(429, "too many rerank requests this minute")
    allowance.pop()
    return Reranked(200, output=SimpleNamespace(results=[0, 1]))


def answer(question):
    passages = retrieve(question)
    response = rerank(question, passages)
    best = passages[response.output.results[0]]
    return ask(f"{best}\n{question}", best, "shop-guide")


with amid_chores():
    answer("Can I send boots back?")
    print(answer("How soon will my parcel come?"))
