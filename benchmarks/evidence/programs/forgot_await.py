"""The await is missing."""

import asyncio

from agentlog import tool


@tool
async def profile(uid):
    return {"name": "Ada Byron", "uid": uid}


@tool
async def orders(uid):
    return []


async def main():
    o = await orders("U-991")
    p = profile("U-991")
    print(p["name"], len(o))


asyncio.run(main())
