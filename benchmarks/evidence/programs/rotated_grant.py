"""Two tasks redeem one single-use grant at once, and the provider answers by revoking what the first got."""

import asyncio

from chores import chores

from agentlog import tool

login = {"grant": "grant-a71", "access": None}
redeemed, valid = set(), set()


@tool
async def redeem_grant(grant, task):
    await asyncio.sleep(0)
    if grant in redeemed:
        valid.clear()
        return {"error": "invalid_grant", "detail": "reuse detected, family revoked"}
    redeemed.add(grant)
    valid.add("access-b20")
    return {"grant": "grant-b20", "access": "access-b20"}


@tool
async def list_meetings(access):
    if access not in valid:
        raise PermissionError("401: please sign in again")
    return ["stand-up", "retrospective"]


async def ensure_login(task):
    if login["access"] is None:
        answer = await redeem_grant(login["grant"], task)
        if "error" not in answer:
            login.update(answer)


async def main():
    chores()
    await asyncio.gather(ensure_login("calendar"), ensure_login("contacts"))
    chores()
    print(await list_meetings(login["access"]))


asyncio.run(main())
