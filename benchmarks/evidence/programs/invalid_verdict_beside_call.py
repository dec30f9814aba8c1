"""An invalid structured answer comes beside a tool call, and the agent ends without asking again."""

from typing import Literal

from chores import chores
from langchain.agents import create_agent
from langchain.agents.structured_output import ToolStrategy
from langchain_openai import ChatOpenAI
from pydantic import BaseModel


class Inspection(BaseModel):
    outcome: Literal["passed", "failed"]


def brake_reading(plate: str) -> str:
    """Give a van's braking force."""
    return "71 percent, where 50 is needed"


def file_note(text: str) -> str:
    """Add a note to the van's file."""
    return "filed"


def main():
    model = ChatOpenAI(model="van-inspector")
    agent = create_agent(model, [brake_reading, file_note], response_format=ToolStrategy(Inspection))
    chores()
    state = agent.invoke({"messages": [("user", "Inspect the van KV-208.")]})
    chores()
    inspection = state.get("structured_response")
    print(inspection.outcome)


main()
