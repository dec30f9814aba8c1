"""A model updates its checklist twice in one turn, and the state's key takes only one value a step."""

import contextlib

from chores import amid_chores
from langchain.agents import AgentState, create_agent
from langchain.tools import ToolRuntime
from langchain_core.messages import ToolMessage
from langchain_openai import ChatOpenAI
from langgraph.types import Command

from agentlog import tool


class Move(AgentState):
    checklist: list[str]


def write_checklist(items: list[str], runtime: ToolRuntime) -> Command:
    """Replace the checklist."""
    receipt = ToolMessage("saved", tool_call_id=runtime.tool_call_id)
    return Command(update={"checklist": items, "messages": [receipt]})


@tool
def load_plugin(module):
    return __import__(module).__name__


@tool
def close_scratch_space(name):
    raise ProcessLookupError(f"{name} was never started")


def main():
    agent = create_agent(ChatOpenAI(model="removals-planner"), [write_checklist], state_schema=Move)
    with amid_chores():
        try:
            export_format = load_plugin("removals_pdf_export")
        except ImportError:
            export_format = load_plugin("csv")
        try:
            state = agent.invoke({"messages": [("user", "Plan the move of the kitchen and the shed.")]})
            print(export_format, state["checklist"])
        finally:
            with contextlib.suppress(ProcessLookupError):
                close_scratch_space("floor-plan-worker")


main()
