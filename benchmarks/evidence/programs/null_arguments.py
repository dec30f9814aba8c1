"""A gateway sends null for the arguments of a call, and the framework rejects the whole response."""

from chores import amid_chores
from pydantic_ai import Agent
from pydantic_ai.models.openai import OpenAIChatModel


def current_shift() -> str:
    """Which shift is on now."""
    return "night"


def main():
    agent = Agent(OpenAIChatModel("rota-helper"), tools=[current_shift])
    with amid_chores():
        print(agent.run_sync("Which shift is on?").output)


main()
