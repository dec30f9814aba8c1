"""A task's exception is gathered as if it were a result, and then added to numbers."""

import asyncio

from chores import chores

from agentlog import tool


@tool
async def count_seats(venue):
    await asyncio.sleep(0)
    if venue == "annex":
        raise LookupError("the annex has no seating plan")
    return 40 * len(venue)


async def main():
    venues = ["hall", "studio", "annex", "terrace"]
    seats = await asyncio.gather(*map(count_seats, venues), return_exceptions=True)
    chores()
    print(sum(seats))


chores()
asyncio.run(main())
