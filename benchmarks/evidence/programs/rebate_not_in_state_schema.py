"""Nothing raises: a node returns a key that the state does not declare, so the rebate is never given."""

from typing import TypedDict

from chores import amid_chores
from langchain_openai import ChatOpenAI
from langgraph.graph import START, StateGraph


class Booking(TypedDict, total=False):
    note: str
    fee: int
    due: int


def read_note(state):
    reply = ChatOpenAI(model="note-reader").invoke(f"What rebate was promised, in euros? {state['note']}")
    return {"fee": 640, "rebate": int(reply.content)}


def make_bill(state):
    return {"due": state["fee"] - state.get("rebate", 0)}


def main():
    graph = StateGraph(Booking).add_sequence([read_note, make_bill]).add_edge(START, "read_note").compile()
    with amid_chores():
        print("due", graph.invoke({"note": "The hall was cold, so we take eighty-five off."})["due"])


main()
