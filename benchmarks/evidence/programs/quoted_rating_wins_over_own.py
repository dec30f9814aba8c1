"""A graph that turns a fund manager's note into a trading signal."""

import re
from typing import TypedDict

from chores import chores
from langchain_openai import ChatOpenAI
from langgraph.graph import START, StateGraph


class Position(TypedDict, total=False):
    ticker: str
    note: str
    signal: str


def decide(state):
    prompt = f"Judge {state['ticker']}. Start with 'Rating: Buy', 'Rating: Hold' or 'Rating: Sell'."
    return {"note": ChatOpenAI(model="fund-manager").invoke(prompt).content}


def read_signal(state):
    return {"signal": re.findall(r"rating: *(buy|hold|sell)", state["note"], re.IGNORECASE)[-1]}


def main():
    graph = StateGraph(Position).add_sequence([decide, read_signal]).add_edge(START, "decide")
    chores()
    signal = graph.compile().invoke({"ticker": "TARN"})["signal"]
    chores()
    print(signal)


main()
