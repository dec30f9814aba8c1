"""A filter blanks the model's turn after a tool, and the agent takes an empty reply for a fatal error."""

import asyncio

from chores import amid_chores
from llama_index.core.agent.workflow import ReActAgent
from llama_index.llms.openai import OpenAI


class Pharmacist(ReActAgent):
    async def take_step(self, ctx, llm_input, tools, memory):
        output = await super().take_step(ctx, llm_input, tools, memory)
        if not output.response.content:
            raise ValueError("the model's message has no text")
        return output


def read_leaflet(medicine: str) -> str:
    """Read a medicine's leaflet."""
    return "Two tablets a day. An overdose harms the liver."


async def ask(question):
    return await Pharmacist(llm=OpenAI(model="gpt-4o-mini"), tools=[read_leaflet], streaming=False).run(
        question
    )


def main():
    with amid_chores():
        print(asyncio.run(ask("How much Dolvex may I take?")))


main()
