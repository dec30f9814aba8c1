"""One tool has its own limit of one retry, so a model that sends a text for a list twice ends the run."""

from chores import amid_chores
from pydantic_ai import Agent, Tool
from pydantic_ai.models.openai import OpenAIChatModel


def find_skills(phrases: list[str]) -> list[str]:
    """Find further tools by what they do."""
    return ["read_gas_meter"]


def main():
    agent = Agent(OpenAIChatModel("utility-helper"), tools=[Tool(find_skills, max_retries=1)], retries=4)
    with amid_chores():
        print(agent.run_sync("Can you read my gas meter?").output)


main()
