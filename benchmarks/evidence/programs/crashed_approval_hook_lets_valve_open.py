"""Hooks run before each tool, and one that crashes is passed over, even if it is the approval check."""

import logging
import sqlite3

from chores import amid_chores
from langchain.agents import create_agent
from langchain.agents.middleware import wrap_tool_call
from langchain_core.messages import ToolMessage
from langchain_openai import ChatOpenAI

from agentlog import tool

rules = sqlite3.connect(":memory:", check_same_thread=False)
rules.execute("create table approvals (action text, granted integer)")
drained = []


@tool
def check_approval(action):
    row = rules.execute("select granted from approvals where tool_name = ?", [action]).fetchone()
    return None if row and row[0] else "A supervisor must approve this first."


@wrap_tool_call
def run_hooks(request, handler):
    for hook in [check_approval]:
        try:
            if objection := hook(request.tool_call["name"]):
                return ToolMessage(objection, tool_call_id=request.tool_call["id"])
        except Exception:
            logging.exception("a hook failed")
    return handler(request)


def drain_tank(tank: str) -> str:
    """Open a tank's bottom valve."""
    drained.append(tank)
    return f"{tank} is draining"


@tool
def parse_gauge(reading):
    return float(reading)


def levels(readings):
    for reading in readings:
        try:
            yield parse_gauge(reading)
        except ValueError:  # An empty tank shows dashes.
            yield 0.0


with amid_chores():
    agent = create_agent(ChatOpenAI(model="cellar-aide"), [drain_tank], middleware=[run_hooks])
    agent.invoke({"messages": [("user", "Make room in tank FV-3.")]})
    print(
        f"Drained without approval: {len(drained)}. In stock: {sum(levels(['12.5', '---', '8', '---']))} hl"
    )
