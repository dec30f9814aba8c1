"""Nothing raises: a stream's end cancels the session's slow write, and the next turn lacks the last reply."""

import asyncio

from agents import Agent, Runner, SQLiteSession
from chores import amid_chores, chores


class DistantSession(SQLiteSession):
    async def add_items(self, items):
        await asyncio.sleep(0.3)
        await super().add_items(items)


async def stream_reply(agent, words, session):
    run = Runner.run_streamed(agent, words, session=session)
    async for event in run.stream_events():
        if event.type == "raw_response_event" and event.data.type == "response.completed":
            run.cancel()
            return event.data.response.output_text
    return None


async def main():
    agent, session = Agent("cloakroom", model="cloakroom-attendant"), DistantSession("visitor-8")
    chores()
    await stream_reply(agent, "Please take my coat.", session)
    with amid_chores():
        print(await stream_reply(agent, "Which peg was it again?", session))


asyncio.run(main())
