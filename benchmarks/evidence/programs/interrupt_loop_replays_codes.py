"""A node that interrupts in a loop checks every earlier answer again on resuming, and locks the voucher."""

from typing import TypedDict

from chores import chores
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from langgraph.types import Command, interrupt

from agentlog import tool

THREAD = {"configurable": {"thread_id": "till-5"}}
misses = []


class Checkout(TypedDict, total=False):
    accepted: str


@tool
def check_voucher(code):
    if len(misses) >= 3:
        raise PermissionError("the voucher is locked after 3 wrong codes")
    if code != "FERN-58":
        misses.append(code)
    return code == "FERN-58"


def ask_for_code(state):
    while True:
        code = interrupt("What is the voucher's code?")
        if check_voucher(code):
            return {"accepted": code}


def main():
    graph = StateGraph(Checkout).add_node(ask_for_code).add_edge(START, "ask_for_code")
    app = graph.compile(checkpointer=InMemorySaver())
    app.invoke({}, THREAD)
    for code in ("FERN-85", "FARN-58"):
        chores()
        app.invoke(Command(resume=code), THREAD)
    try:
        print(app.invoke(Command(resume="FERN-58"), THREAD)["accepted"])
    finally:
        chores()


main()
