"""An agent keeps a seed bank's stock through an MCP server that runs SQL."""

import asyncio
import json
import sqlite3
from contextlib import closing

from chores import amid_chores, ask, chores
from mcp import Client
from mcp.server.mcpserver import MCPServer

server = MCPServer("seed-bank")


@server.tool()
def run_sql(statement: str) -> dict:
    """Run one statement."""
    with closing(sqlite3.connect("seeds.db")) as database:
        cursor = database.execute(statement)
        return {"rows": cursor.fetchall(), "changed": max(cursor.rowcount, 0)}


@server.tool()
def freezer_state(freezer: str) -> dict:
    """Whether a freezer can take more packets."""
    return {"freezer": freezer, "free_slots": {"F1": 0, "F2": 37}[freezer]}


async def use(name, **arguments):
    async with Client(server) as client:
        return json.loads((await client.call_tool(name, arguments)).content[0].text)


async def main():
    with closing(sqlite3.connect("seeds.db")) as database:
        database.executescript("create table if not exists packets (lot integer primary key, kind, freezer)")
    chores()
    for freezer in ("F1", "F2"):
        if (await use("freezer_state", freezer=freezer))["free_slots"]:
            break
    insert = f"insert into packets values (604, 'black oat', '{freezer}')"
    await use("run_sql", statement=ask(f"Book in lot 604, black oat, to {freezer}.", insert, "seed-curator"))
    with amid_chores():
        select = "select kind, freezer from packets where lot = 604"
        found = await use("run_sql", statement=ask("Get lot 604 for its label.", select, "seed-curator"))
        print("label:", *found["rows"][0])


asyncio.run(main())
