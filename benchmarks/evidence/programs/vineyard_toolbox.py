"""A vineyard's agent fetches the tools that it needs for each message."""

import asyncio

from agents import Agent, RunContextWrapper, Runner, SQLiteSession, function_tool
from chores import amid_chores, chores


def when_fetched(name):
    return lambda wrapper, agent: name in wrapper.context


@function_tool
def fetch_tools(wrapper: RunContextWrapper[set], names: list[str]) -> str:
    """Make tools available. On offer: sugar_reading, rain_outlook."""
    wrapper.context.update(names)
    return f"Ready: {', '.join(names)}"


@function_tool(is_enabled=when_fetched("sugar_reading"))
def sugar_reading(block: str) -> str:
    """The grapes' sugar in a block."""
    return {"south bank": "21.4 Brix", "top field": "18.9 Brix"}[block]


@function_tool(is_enabled=when_fetched("rain_outlook"))
def rain_outlook(days: int) -> str:
    """The rain that is expected."""
    return f"4 mm in {days} days"


async def main():
    agent = Agent("cellar", model="vine-adviser", tools=[fetch_tools, sugar_reading, rain_outlook])
    session = SQLiteSession("harvest")
    chores()
    first = await Runner.run(agent, "How ripe is the south bank?", context=set(), session=session)
    print(first.final_output)
    with amid_chores():
        second = await Runner.run(agent, "And the top field?", context=set(), session=session)
    print(second.final_output)


asyncio.run(main())
