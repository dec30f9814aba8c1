"""An agent on a self-hosted model, which converts recipes."""

import asyncio

from chores import amid_chores
from llama_index.core.agent.workflow import FunctionAgent
from llama_index.llms.openai import OpenAI


def cups_to_grams(ingredient: str, cups: float) -> float:
    """Convert a volume to a weight."""
    return cups * {"flour": 125, "sugar": 200}[ingredient]


async def answer(question):
    llm = OpenAI(model="gpt-4o-mini")
    greeting = await llm.acomplete("Say ready.")
    print(greeting)
    return await FunctionAgent(llm=llm, tools=[cups_to_grams]).run(question)


def main():
    with amid_chores():
        print(asyncio.run(answer("How much do three cups of flour weigh?")))


main()
