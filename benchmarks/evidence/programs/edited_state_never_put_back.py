"""A tool changes a copy of the state and does not store it, so the closing snapshot has lost the change."""

import asyncio
import copy

from chores import amid_chores
from llama_index.core.agent.workflow import FunctionAgent
from llama_index.core.workflow import Context
from llama_index.llms.openai import OpenAI


async def add_song(ctx: Context, title: str) -> str:
    """Add a song to the set list."""
    state = copy.deepcopy(await ctx.store.get("state"))
    state["songs"].append(title)
    return f"the set list is now {state['songs']}"


async def snapshot_after(request):
    llm = OpenAI(model="gpt-4o-mini")
    agent = FunctionAgent(llm=llm, tools=[add_song], initial_state={"songs": ["Tin Lantern"]})
    ctx = Context(agent)
    await agent.run(request, ctx=ctx)
    return await ctx.store.get("state")


def main():
    with amid_chores():
        snapshot = asyncio.run(snapshot_after("Add Salt Road as the encore."))
        print("encore at place", snapshot["songs"].index("Salt Road") + 1)


main()
