"""A history processor keeps only the latest message, even in mid-run, which parts a result from its call."""

from chores import amid_chores
from pydantic_ai import Agent
from pydantic_ai.capabilities import ProcessHistory
from pydantic_ai.models.openai import OpenAIChatModel


def latest_only(messages):
    return messages[-1:]


def frost_tonight(valley: str) -> str:
    """Forecast the night's lowest temperature."""
    return f"{valley}: minus 2 before dawn"


def main():
    agent = Agent(
        OpenAIChatModel("orchard-adviser"), tools=[frost_tonight], capabilities=[ProcessHistory(latest_only)]
    )
    with amid_chores():
        first = agent.run_sync("When do pears blossom?")
        second = agent.run_sync("Must I cover the trees in Elmdale?", message_history=first.all_messages())
    print(second.output)


main()
