"""Nothing raises: a plan for a past day is made with the newest price, since the tool ignores the day."""

from typing import TypedDict

from chores import amid_chores
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI
from langgraph.graph import START, StateGraph

CLOSES = {"2030-06-11": 14.35, "2030-06-12": 14.62, "2030-11-29": 23.87}


class Study(TypedDict, total=False):
    share: str
    day: str
    close: float
    plan: str


@tool
def closing_price(share: str, day: str) -> float:
    """Give a share's closing price on a day."""
    return CLOSES[max(CLOSES)]


def read_market(state):
    return {"close": closing_price.invoke({"share": state["share"], "day": state["day"]})}


def write_plan(state):
    prompt = f"On {state['day']}, {state['share']} closed at {state['close']}. Give an order."
    return {"plan": ChatOpenAI(model="order-planner").invoke(prompt).text}


def main():
    graph = StateGraph(Study).add_sequence([read_market, write_plan]).add_edge(START, "read_market")
    with amid_chores():
        print(graph.compile().invoke({"share": "KELP", "day": "2030-06-12"})["plan"])


main()
