"""Nothing raises: a tool's result goes straight to the user, less all that stands before 'Answer:'."""

import asyncio

from chores import chores
from llama_index.core.agent.workflow import ReActAgent
from llama_index.core.tools import FunctionTool
from llama_index.llms.openai import OpenAI


def quiz_card(subject: str) -> str:
    """Give a quiz card, with its question and its solution."""
    return "Question: Which river runs through Ljubljana?\nAnswer: the Ljubljanica"


async def deal(request):
    tool = FunctionTool.from_defaults(quiz_card, return_direct=True)
    return await ReActAgent(llm=OpenAI(model="gpt-4o-mini"), tools=[tool], streaming=False).run(request)


def main():
    chores()
    card = asyncio.run(deal("A card on rivers, please."))
    chores()
    print(card)


main()
