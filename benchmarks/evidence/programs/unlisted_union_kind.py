"""A model answers in text with a kind that is not in the output's union, and the lookup of it raises."""

import json

from chores import amid_chores
from pydantic import BaseModel
from pydantic_ai import Agent, TextOutput
from pydantic_ai.models.openai import OpenAIChatModel


class Refund(BaseModel):
    euros: int


class Exchange(BaseModel):
    size: str


KINDS = {"Refund": Refund, "Exchange": Exchange}


def from_text(text: str) -> Refund | Exchange:
    envelope = json.loads(text)
    return KINDS[envelope["kind"]].model_validate(envelope["fields"])


def main():
    agent = Agent(OpenAIChatModel("returns-desk"), output_type=[Refund, Exchange, TextOutput(from_text)])
    with amid_chores():
        for complaint in ("The boots pinch.", "The heel came off."):
            print(agent.run_sync(complaint).output)


main()
