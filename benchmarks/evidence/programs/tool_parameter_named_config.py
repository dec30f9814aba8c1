"""A tool has a parameter called `config`, which the framework keeps for itself and does not pass on."""

from chores import amid_chores
from langchain.agents import create_agent
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI
from pydantic import BaseModel


class Watering(BaseModel):
    zone: str
    minutes: int


@tool
def list_zones() -> list[str]:
    """List the garden's zones."""
    return ["fern walk", "rose bed"]


@tool
def set_sprinkler(config: Watering) -> str:
    """Store a zone's watering."""
    return f"{config.zone}: {config.minutes} minutes"


def main():
    agent = create_agent(ChatOpenAI(model="garden-keeper"), [list_zones, set_sprinkler])
    with amid_chores():
        state = agent.invoke({"messages": [("user", "Water the roses for 25 minutes.")]})
    print(state["messages"][-1].content)


main()
