"""slow_quote hangs."""

import asyncio

from agentlog import tool


@tool
async def slow_quote(s):
    await asyncio.sleep(30)


@tool
async def news(s):
    return []


async def main():
    await news("ACME")
    await asyncio.wait_for(slow_quote("ACME"), 0.3)


asyncio.run(main())
