"""An agent that reads door badges, and whose conversations are stored."""

from pathlib import Path

from chores import chores
from pydantic import BaseModel
from pydantic_ai import Agent
from pydantic_ai.messages import ModelMessage
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_core import to_json


class Thread(BaseModel):
    owner: str
    messages: list[ModelMessage]


def door_name(door: int) -> str:
    """Name a door."""
    return "loading bay"


def last_badge(door: int) -> dict:
    """Give the badge that last opened a door."""
    return {"holder": "Renske", "chip": bytes([0xC3, 0x28, 0x9F, 0x41])}


def main():
    agent = Agent(OpenAIChatModel("door-warden"), name="warden", tools=[door_name, last_badge])
    chores()
    result = agent.run_sync("Who last came through door 6?")
    chores()
    thread = Thread(owner="security", messages=result.all_messages())
    Path("thread.json").write_bytes(to_json(thread.model_dump()))
    print(result.output)


main()
