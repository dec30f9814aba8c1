"""A router's model ignores the schema of the output, and its friendly review is parsed as JSON."""

from typing import Literal

from agents import Agent, OpenAIChatCompletionsModel, Runner
from chores import amid_chores
from openai import AsyncOpenAI
from pydantic import BaseModel


class Review(BaseModel):
    advice: str
    verdict: Literal["keep", "redo"]


def main():
    client = AsyncOpenAI()
    writer = Agent(name="writer", model=OpenAIChatCompletionsModel("toast-writer", client))
    critic = Agent(name="critic", model=OpenAIChatCompletionsModel("free-critic", client), output_type=Review)
    with amid_chores():
        toast = Runner.run_sync(writer, "Write a toast for a retiring ferry pilot.").final_output
        print(Runner.run_sync(critic, toast).final_output.verdict)


main()
