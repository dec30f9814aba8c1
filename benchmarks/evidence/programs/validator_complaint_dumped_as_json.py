"""A field validator's complaint holds an exception object, so writing the retry prompt as JSON fails."""

import json

from chores import amid_chores
from pydantic import BaseModel, ValidationError, field_validator
from pydantic_ai import Agent, ModelRetry
from pydantic_ai.models.openai import OpenAIChatModel

agent = Agent(OpenAIChatModel("ringing-clerk"))


class Sighting(BaseModel):
    species: str
    ring: str

    @field_validator("ring")
    @classmethod
    def has_scheme(cls, ring):
        if "-" not in ring:
            raise ValueError("a ring number starts with its scheme and a hyphen")
        return ring


@agent.output_validator
def as_sighting(text: str) -> str:
    try:
        Sighting.model_validate_json(text)
    except ValidationError as error:
        raise ModelRetry(json.dumps(error.errors())) from error
    return text


def main():
    with amid_chores():
        for note in ("A dunlin with ring GB-4471.", "A knot from the Dutch scheme, ring 90233."):
            print(agent.run_sync(f"Give species and ring as JSON: {note}").output)


main()
