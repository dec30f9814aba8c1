"""Results are gathered as tasks finish, and paired with the inputs in their first order."""

import asyncio

from chores import chores

from agentlog import tool

PARCELS = {"crate": (5, 61.5), "letter": (1, 0.04), "box": (3, 4.2)}


@tool
async def weigh(parcel):
    turns, kilograms = PARCELS[parcel]
    for _ in range(turns):
        await asyncio.sleep(0)
    return kilograms


@tool
def stamp(parcel, kilograms):
    if parcel == "letter" and kilograms > 2:
        raise ValueError("too heavy for letter post")
    return "stamped"


async def main():
    tasks = [asyncio.create_task(weigh(parcel)) for parcel in PARCELS]
    weights = [await task for task in asyncio.as_completed(tasks)]
    chores()
    print([stamp(parcel, weight) for parcel, weight in zip(PARCELS, weights, strict=True)])


chores()
asyncio.run(main())
