"""A local model ends in prose, not with the output tool, and the agent's state has no structured response."""

from chores import chores
from langchain.agents import create_agent
from langchain.agents.structured_output import ToolStrategy
from langchain_core.tools import ToolException, tool
from langchain_openai import ChatOpenAI
from pydantic import BaseModel


class Diagnosis(BaseModel):
    part: str
    remedy: str


@tool
def service_history(lift: str) -> str:
    """Read the earlier repairs of a lift."""
    raise ToolException(f"lift {lift} is new and has no repairs on file")


@tool
def fault_codes(lift: str) -> list[str]:
    """Read the controller's fault codes."""
    return ["E41 door sensor blocked"]


def main():
    service_history.handle_tool_error = True
    agent = create_agent(
        ChatOpenAI(model="lift-mechanic"),
        [service_history, fault_codes],
        response_format=ToolStrategy(Diagnosis),
    )
    chores()
    state = agent.invoke({"messages": [("user", "Why does lift B stay on the ground floor?")]})
    chores()
    print(state["structured_response"].remedy)


main()
