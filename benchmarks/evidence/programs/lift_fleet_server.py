"""An agent looks into a lift's faults through a maintenance firm's MCP server."""

import asyncio
import json

from chores import amid_chores, ask, chores
from mcp import Client
from mcp.server.mcpserver import MCPServer

from agentlog import tool

server = MCPServer("lift-fleet")
TABLES = {
    "lifts": [{"lift": "L-19", "building": "Corn Exchange"}],
    "door_events": [{"lift": "L-19", "floor": 3, "event": "reopened 14 times"}],
}


@tool
def fleet_query(table):
    return TABLES[table]


@server.tool()
def find_lift(building: str) -> dict:
    """The lift in a building."""
    return next(row for row in fleet_query("lifts") if row["building"] == building)


@server.tool()
def door_history(lift: str) -> str:
    """What a lift's doors have done today."""
    return [row for row in fleet_query("door_events") if row["lift"] == lift]


async def use(name, arguments):
    async with Client(server) as client:
        result = await client.call_tool(name, json.loads(arguments))
    if result.is_error:
        raise RuntimeError(result.content[0].text)
    return result.content[0].text


async def main():
    chores()
    where = ask("The Corn Exchange reports slow doors.", '{"building": "Corn Exchange"}', "lift-engineer")
    lift = await use("find_lift", where)
    with amid_chores():
        print(
            await use(
                "door_history", ask(f"Look at the doors of {lift}", '{"lift": "L-19"}', "lift-engineer")
            )
        )


asyncio.run(main())
