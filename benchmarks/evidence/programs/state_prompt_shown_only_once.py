"""Nothing raises: the state enters the prompt once, so the model reports it as it was before its tool."""

import asyncio

from chores import amid_chores
from llama_index.core.agent.workflow import FunctionAgent
from llama_index.core.workflow import Context
from llama_index.llms.openai import OpenAI


async def draw_oil(ctx: Context, vat: str) -> str:
    """Fill the day's bottles from a vat."""
    async with ctx.store.edit_state() as stored:
        stored["state"]["litres_left"] -= 85
    return f"bottles filled from {vat}"


async def ask(question):
    llm = OpenAI(model="gpt-4o-mini")
    agent = FunctionAgent(llm=llm, tools=[draw_oil], initial_state={"litres_left": 430})
    return await agent.run(question)


def main():
    with amid_chores():
        print(asyncio.run(ask("Fill today's bottles from the stone vat, then say how much is left.")))


main()
