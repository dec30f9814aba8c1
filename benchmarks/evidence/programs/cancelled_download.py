"""Callers share one download, so the timeout of the most impatient cancels it for those who come later."""

import asyncio

from chores import chores

from agentlog import tool

downloads = {}


@tool
def patience_of(caller):
    return {"preview": 0.05, "report": 30}[caller]


@tool
async def fetch_dataset(dataset):
    await asyncio.sleep(2)
    return [12, 19, 7, 22]


async def load(dataset, caller):
    seconds = patience_of(caller)
    if dataset not in downloads:
        downloads[dataset] = asyncio.create_task(fetch_dataset(dataset))
    return await asyncio.wait_for(downloads[dataset], seconds)


async def preview(dataset):
    try:
        return (await load(dataset, "preview"))[:2]
    except TimeoutError:
        return "still loading"


async def main():
    chores()
    await preview("churn-weekly")
    chores()
    print(sum(await load("churn-weekly", "report")))


asyncio.run(main())
