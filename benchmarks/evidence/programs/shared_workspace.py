"""Two tasks keep their workspace on one shared client, so the first goes on in the second's."""

import asyncio
from types import SimpleNamespace

from chores import chores

from agentlog import tool

MEMBERS = {"ines": "alder", "hugo": "borealis"}
REPORTS = {"alder": "RPT-204", "borealis": "RPT-977"}
client = SimpleNamespace(workspace=None)


@tool
async def workspace_of(user):
    return MEMBERS[user]


@tool
async def latest_report(workspace):
    await asyncio.sleep(0)
    return REPORTS[workspace]


@tool
async def export_report(workspace, report):
    if REPORTS[workspace] != report:
        raise PermissionError(f"no access to {report}")
    return f"{report}.pdf"


async def serve(user):
    client.workspace = await workspace_of(user)
    report = await latest_report(client.workspace)
    chores()
    return await export_report(client.workspace, report)


async def main():
    chores()
    print(await asyncio.gather(serve("ines"), serve("hugo")))


asyncio.run(main())
