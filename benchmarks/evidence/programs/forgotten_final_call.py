"""An agent ends in prose and not with its output tool, so its state has no structured response."""

from chores import chores
from langchain.agents import create_agent
from langchain.agents.structured_output import ToolStrategy
from langchain_openai import ChatOpenAI
from pydantic import BaseModel


class Contact(BaseModel):
    name: str
    desk: str


def find_employee(team: str) -> str:
    """Look up who leads a team."""
    return "Odile Marchand, desk 4C"


def main():
    agent = create_agent(
        ChatOpenAI(model="directory"), [find_employee], response_format=ToolStrategy(Contact)
    )
    chores()
    state = agent.invoke({"messages": [("user", "Who leads payroll?")]})
    chores()
    print(state["structured_response"].desk)


main()
