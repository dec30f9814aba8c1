"""Nothing raises: a streamed run takes the words before a tool call for its output, and asks no further."""

import asyncio

from chores import amid_chores
from pydantic_ai import Agent
from pydantic_ai.models.openai import OpenAIChatModel

agent = Agent(OpenAIChatModel("lost-property-clerk"), name="lost_property")


@agent.tool_plain
def search_shelves(item: str) -> str:
    """Look for an item that was handed in."""
    return f"one {item} on shelf 23"


async def answer(question):
    async with agent.run_stream(question) as run:
        return await run.get_output()


def main():
    with amid_chores():
        print(asyncio.run(answer("Has anyone handed in a green umbrella?")))


main()
