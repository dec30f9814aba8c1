"""An agent adds a room to a choir's rehearsal through a calendar's MCP server."""

import asyncio
import json

from chores import amid_chores, ask, chores
from mcp import Client
from mcp.server.mcpserver import MCPServer

from agentlog import tool

server = MCPServer("choir-diary")
events = {"ev-58": {"title": "Requiem rehearsal", "guests": [{"email": "altos@choir.example"}]}}


@tool
def calendar_put(event, body):
    events[event] = {**body, "guests": [guest for guest in body["guests"] if "email" in guest]}
    return events[event]


@server.tool()
def read_event(event: str) -> dict:
    """An event and its guests."""
    return events[event]


@server.tool()
def change_event(event: str, guests: list[str]) -> dict:
    """Set an event's guests."""
    calendar_put(event, {**events[event], "guests": [{"address": guest} for guest in guests]})
    return {"event": event, "status": "updated"}


async def use(name, arguments):
    async with Client(server) as client:
        return json.loads((await client.call_tool(name, arguments)).content[0].text)


async def main():
    chores()
    before = await use("read_event", {"event": "ev-58"})
    change = json.dumps({"event": "ev-58", "guests": ["altos@choir.example", "crypt@rooms.example"]})
    with amid_chores():
        arguments = ask(f"Add the crypt to ev-58: {before}", change, "choir-secretary")
        print(await use("change_event", json.loads(arguments)))
    print("invited:", len((await use("read_event", {"event": "ev-58"}))["guests"]))


asyncio.run(main())
