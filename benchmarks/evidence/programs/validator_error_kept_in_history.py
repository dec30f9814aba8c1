"""An agent that turns a wish into a search for flats, and whose messages are saved."""

from chores import chores
from pydantic import BaseModel, ValidationError, model_validator
from pydantic_ai import Agent, ToolReturn
from pydantic_ai.models.openai import OpenAIChatModel


class Area(BaseModel):
    least: int | None
    most: int | None

    @model_validator(mode="after")
    def has_a_bound(self):
        if self.least is None and self.most is None:
            raise ValueError("an area needs at least one bound")
        return self


def search_flats(town: str, area: dict):
    """Count the flats on offer."""
    try:
        Area(**area)
    except ValidationError as error:
        return ToolReturn(f"Try again: {error.errors()[0]['msg']}", metadata={"errors": error.errors()})
    return f"17 flats in {town}"


def main():
    agent = Agent(OpenAIChatModel("flat-finder"), name="finder", tools=[search_flats])
    chores()
    result = agent.run_sync("Anything in Leiden, of any size?")
    chores()
    print(len(result.new_messages_json()) > 0)


main()
