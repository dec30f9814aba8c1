"""Nothing raises: the model takes its tool's result for something the user has read, and only signs off."""

import asyncio

from chores import chores
from llama_index.core.agent.workflow import FunctionAgent
from llama_index.core.workflow import Context
from llama_index.llms.openai import OpenAI


def search_manual(query: str) -> str:
    """Search the dishwasher's manual."""
    return "To clear fault F8, empty the sump filter and hold Start for five seconds."


async def chat(*messages):
    agent = FunctionAgent(llm=OpenAI(model="gpt-4o-mini"), tools=[search_manual], streaming=False)
    context = Context(agent)
    return [await agent.run(message, ctx=context) for message in messages]


def main():
    chores()
    replies = asyncio.run(chat("Good morning, this is Ines.", "How do I clear fault F8?"))
    chores()
    print(replies[-1])


main()
