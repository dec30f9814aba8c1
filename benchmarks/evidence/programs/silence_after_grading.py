"""A model says all it has to say beside its tool call and nothing after it, which the agent refuses."""

from chores import amid_chores
from pydantic_ai import Agent
from pydantic_ai.models.anthropic import AnthropicModel


def store_grade(grade: int) -> str:
    """Store the essay's grade."""
    return "stored"


def main():
    agent = Agent(
        AnthropicModel("essay-marker"),
        instructions="Comment on the essay, store a grade, and then stop.",
        tools=[store_grade],
    )
    with amid_chores():
        print(agent.run_sync("Rivers shape towns because trade follows water.").output)


main()
