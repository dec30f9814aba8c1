"""Requests are served at once, and one of them fails on what its own tool returned."""

import asyncio

from chores import chores

from agentlog import tool, trace


@tool
async def get_cart(user):
    await asyncio.sleep(0.01)
    return {"owner": user, "coupon": None, "items": [] if user == "user-07" else [f"book for {user}"]}


@trace
async def handle(user):
    cart = await get_cart(user)
    await asyncio.sleep(0.01)
    return cart["items"][0]


async def main():
    await asyncio.gather(*(handle(f"user-{n:02}") for n in range(20)), return_exceptions=True)


chores()
asyncio.run(main())
chores()
