"""A share club's graph has two analysts write on a holding, and a chair sum them up."""

from typing import TypedDict

from chores import amid_chores
from langchain_openai import ChatOpenAI
from langgraph.graph import START, StateGraph

from agentlog import tool


class Briefing(TypedDict):
    symbol: str
    chart: str
    accounts: str
    advice: str


@tool
def weekly_closes(symbol):
    return [31.2, 33.9, 38.4, 44.7]


@tool
def filed_accounts(symbol):
    return {"company": "Corvane Ceramics", "trade": "roof tiles", "margin": 0.14}


def read_chart(state):
    prompt = f"Comment on {state['symbol']}. Closes: {weekly_closes(state['symbol'])}"
    return {"chart": ChatOpenAI(model="chart-reader").invoke(prompt).text}


def read_accounts(state):
    prompt = f"Comment on {state['symbol']}. Accounts: {filed_accounts(state['symbol'])}"
    return {"accounts": ChatOpenAI(model="accounts-reader").invoke(prompt).text}


def sum_up(state):
    prompt = f"Advise the club.\n{state['chart']}\n{state['accounts']}"
    return {"advice": ChatOpenAI(model="club-chair").invoke(prompt).text}


def main():
    graph = StateGraph(Briefing).add_sequence([read_chart, read_accounts, sum_up])
    graph.add_edge(START, "read_chart")
    with amid_chores():
        state = graph.compile().invoke({"symbol": "CRVN"})
    print(state["advice"])


main()
