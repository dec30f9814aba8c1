"""A tool declares a list of pydantic models, is handed plain dicts, and fails on every try."""

import asyncio

from chores import amid_chores
from llama_index.core.agent.workflow import FunctionAgent
from llama_index.llms.openai import OpenAI
from pydantic import BaseModel


class Plank(BaseModel):
    wood: str
    metres: float


def total_length(planks: list[Plank]) -> float:
    """Add up the lengths of planks."""
    return sum(plank.metres for plank in planks)


async def ask(question):
    agent = FunctionAgent(llm=OpenAI(model="gpt-4o-mini"), tools=[total_length], streaming=False)
    return await agent.run(question, max_iterations=4)


def main():
    with amid_chores():
        print(asyncio.run(ask("How long are 2.4 m of larch and 1.8 m of ash together?")))


main()
