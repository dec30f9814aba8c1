"""Nothing raises: a session keeps no tool calls, so the next turn reserves a second locker."""

import itertools

from agents import Agent, Runner, SQLiteSession, function_tool
from chores import chores

numbers = itertools.count(412)


class ChatSession(SQLiteSession):
    async def add_items(self, items):
        await super().add_items([item for item in items if "role" in item])


@function_tool
def reserve_locker(station: str) -> str:
    """Reserve a locker, and give its number."""
    return f"L-{next(numbers)}"


def main():
    agent = Agent(name="lockers", model="locker-desk", tools=[reserve_locker])
    session = ChatSession("guest-7")
    chores()
    Runner.run_sync(agent, "Get me a locker at Ghent.", session=session)
    answer = Runner.run_sync(agent, "Which number is it?", session=session).final_output
    chores()
    print(answer)


main()
