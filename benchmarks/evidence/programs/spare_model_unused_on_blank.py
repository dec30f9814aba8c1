"""A first model's replies are empty, which is no error of the request, so the spare model is never asked."""

from chores import amid_chores
from pydantic import BaseModel
from pydantic_ai import Agent
from pydantic_ai.models.fallback import FallbackModel
from pydantic_ai.models.openai import OpenAIChatModel


class Sowing(BaseModel):
    month: str


def last_frost(valley: str) -> str:
    """Give the usual day of the last frost."""
    return "20 April"


def main():
    models = FallbackModel(OpenAIChatModel("garden-small"), OpenAIChatModel("garden-spare"))
    agent = Agent(models, output_type=Sowing, tools=[last_frost])
    with amid_chores():
        print(agent.run_sync("When do I sow beans in Eskdale?").output.month)


main()
