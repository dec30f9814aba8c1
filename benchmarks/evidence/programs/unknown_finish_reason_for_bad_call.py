"""A provider gives up on a call that it could not form, with a reply that the client's schema refuses."""

from typing import Literal

from chores import amid_chores
from pydantic import BaseModel
from pydantic_ai import Agent
from pydantic_ai.models.openai import OpenAIChatModel


class Ending(BaseModel):
    finish_reason: Literal["stop", "length", "tool_calls"]


class CheckedModel(OpenAIChatModel):
    def _process_response(self, response, **options):
        Ending(finish_reason=response.choices[0].finish_reason)
        return super()._process_response(response, **options)


def find_recipe(dish: str) -> dict:
    """Look a recipe up."""
    return {"serves": 4, "lentils_g": 320, "onions": 2}


def add_to_basket(items: dict[str, int]) -> str:
    """Put items into the basket."""
    return "added"


def main():
    agent = Agent(CheckedModel("pantry-helper"), tools=[find_recipe, add_to_basket])
    with amid_chores():
        print(agent.run_sync("Buy what I need for dal.").output)


main()
