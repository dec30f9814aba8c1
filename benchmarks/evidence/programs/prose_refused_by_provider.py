"""A provider turns a reply without the forced tool call into a 400, which the agent's retries miss."""

from typing import Literal

from chores import amid_chores
from pydantic_ai import Agent
from pydantic_ai.models.openai import OpenAIChatModel


def soil_moisture(bed: str) -> str:
    """Give the moisture of a bed."""
    return "11 percent"


def main():
    model = OpenAIChatModel("garden-keeper")
    agent = Agent(model, output_type=Literal["water", "wait"], tools=[soil_moisture], retries=3)
    with amid_chores():
        print(agent.run_sync("Do the dahlias need anything?").output)


main()
