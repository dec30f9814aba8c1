"""Nothing raises: an interrupt is resumed again with another answer, and the first answer is used."""

from typing import TypedDict

from chores import chores
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from langgraph.types import Command, interrupt


class Claim(TypedDict, total=False):
    damage: str
    offer: int
    decision: str


def assess(state):
    return {"offer": int(ChatOpenAI(model="loss-adjuster").invoke(f"Price this: {state['damage']}").content)}


def sign_off(state):
    answer = interrupt({"offer": state["offer"]})
    return {"decision": f"pay {state['offer']}" if answer == "approve" else "pay nothing"}


def main():
    graph = StateGraph(Claim).add_sequence([assess, sign_off]).add_edge(START, "assess")
    app = graph.compile(checkpointer=InMemorySaver())
    thread = {"configurable": {"thread_id": "claim-58"}}
    chores()
    app.invoke({"damage": "a cracked skylight"}, thread)
    paused = app.get_state(thread).config
    app.invoke(Command(resume="approve"), paused)
    corrected = app.invoke(Command(resume="reject"), paused)
    chores()
    print(corrected["decision"])


main()
