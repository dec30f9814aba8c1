"""A model writes the list of its result as a JSON text, and does so again when it is asked to retry."""

from chores import amid_chores
from pydantic import BaseModel
from pydantic_ai import Agent
from pydantic_ai.models.openai import OpenAIChatModel


class Sighting(BaseModel):
    bird: str
    count: int


class Sightings(BaseModel):
    response: list[Sighting]


def read_diary(day: str) -> str:
    """Read the warden's diary."""
    return "Four dunlin on the mud, and later a pair of avocets."


def main():
    agent = Agent(OpenAIChatModel("bird-recorder"), tools=[read_diary], output_type=Sightings)
    with amid_chores():
        sightings = agent.run_sync("List Monday's sightings.").output.response
    print(sum(each.count for each in sightings))


main()
