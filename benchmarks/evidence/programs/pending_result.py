"""A wait times out with one task still running, and the program asks every task for its result."""

import asyncio

from chores import chores

from agentlog import tool

FARES = {"skylark": 184.0, "bluefin": 149.5, "nordwind": 171.0, "meridian": 212.25}


@tool
async def fetch_fare(airline, route):
    if airline == "nordwind":
        await asyncio.sleep(600)
    return FARES[airline]


async def main():
    chores()
    tasks = {airline: asyncio.create_task(fetch_fare(airline, "RIX-LIS")) for airline in FARES}
    await asyncio.wait(tasks.values(), timeout=0.3)
    chores()
    fares = {}
    for airline, task in tasks.items():
        fares[airline] = task.result()
    print(min(fares, key=fares.get))


asyncio.run(main())
