"""A context that is used again keeps its first run's limit on iterations, whatever the next run asks for."""

import asyncio

from chores import amid_chores
from llama_index.core.agent.workflow import FunctionAgent
from llama_index.core.workflow import Context
from llama_index.llms.openai import OpenAI


def count_shelf(shelf: str) -> int:
    """Count the jars on a shelf."""
    return {"A": 14, "B": 23, "C": 31, "D": 6}[shelf]


async def converse():
    agent = FunctionAgent(llm=OpenAI(model="gpt-4o-mini"), tools=[count_shelf])
    context = Context(agent)
    await agent.run("Are you there?", ctx=context, max_iterations=3)
    return await agent.run("Count the jars on shelves A to D.", ctx=context, max_iterations=25)


def main():
    with amid_chores():
        print(asyncio.run(converse()))


main()
