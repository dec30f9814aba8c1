"""A longer time limit is set in the environment, the tool's client never reads it, and a slow call fails."""

import asyncio
import os

from agents import Agent, Runner, function_tool
from chores import amid_chores

os.environ["TOOL_DEADLINE_SECONDS"] = "45"


class RenderClient:
    def __init__(self, deadline=0.2):
        self.deadline = deadline

    async def render(self, room):
        try:
            return await asyncio.wait_for(asyncio.sleep(2, f"{room}.png"), self.deadline)
        except TimeoutError:
            raise TimeoutError(f"no answer from the renderer after {self.deadline} seconds") from None


@function_tool(failure_error_function=None)
async def render_room(room: str) -> str:
    """Draw a room, which takes a while."""
    return await RenderClient().render(room)


def main():
    agent = Agent(name="designer", model="room-designer", tools=[render_room])
    with amid_chores():
        print(Runner.run_sync(agent, "Show me the scullery.").final_output)


main()
