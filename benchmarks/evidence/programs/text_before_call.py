"""A streamed run takes the text before a tool call for its final answer, so no link is in it."""

import asyncio
import re

from chores import chores
from pydantic_ai import Agent
from pydantic_ai.models.openai import OpenAIChatModel


def create_document(title: str) -> str:
    """Create a document, and give its link."""
    return "https://docs.example/d/7731"


async def answer(wish):
    agent = Agent(OpenAIChatModel("doc-writer"), tools=[create_document])
    async with agent.run_stream(wish) as result:
        return await result.get_output()


def main():
    chores()
    output = asyncio.run(answer("Create the launch plan and give me its link."))
    chores()
    print(re.search(r"https://\S+", output)[0])


main()
