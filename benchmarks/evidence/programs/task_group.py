"""Two tasks of a group fail, each for a reason of its own."""

import asyncio

from chores import chores

from agentlog import tool


@tool
async def fetch_profile(user):
    return {"user": user, "age": "unknown"} if user == "u-ada" else {"user": user}


async def age_of(user):
    profile = await fetch_profile(user)
    chores()
    return int(profile["age"])


async def main():
    chores()
    async with asyncio.TaskGroup() as group:
        group.create_task(age_of("u-ada"))
        group.create_task(age_of("u-bob"))


asyncio.run(main())
