"""The pass that gives an agent's answer its structure is not shown that answer, and so finds no figure."""

import asyncio

from chores import amid_chores
from llama_index.core.agent.workflow import FunctionAgent
from llama_index.core.llms import ChatMessage
from llama_index.llms.openai import OpenAI
from pydantic import BaseModel


class Estimate(BaseModel):
    rolls: int


def wall_area(room: str) -> str:
    """Give the area of a room's walls."""
    return "41 square metres"


async def estimate(question):
    history = [ChatMessage(role="user", content=question)]
    await FunctionAgent(llm=OpenAI(model="gpt-4o-mini"), tools=[wall_area]).run(chat_history=list(history))
    order = ChatMessage(role="user", content=f"Put the answer as JSON: {Estimate.model_json_schema()}")
    reply = await OpenAI(model="gpt-4o").achat([*history, order])
    return Estimate.model_validate_json(reply.message.content)


def main():
    with amid_chores():
        print(asyncio.run(estimate("How many rolls of wallpaper does the study need?")).rolls)


main()
