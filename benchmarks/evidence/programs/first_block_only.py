"""Nothing raises: an MCP tool's list comes as one block for each item, and the client reads the first."""

import asyncio
import json

from chores import amid_chores, ask
from mcp import Client
from mcp.server.mcpserver import MCPServer

server = MCPServer("calendar")


@server.tool()
def list_events(day: str):
    """A day's events."""
    return [{"at": "09:00", "what": "stand-up"}, {"at": "14:00", "what": "dentist"}]


async def events_on(day):
    async with Client(server) as client:
        result = await client.call_tool("list_events", {"day": day})
    return json.loads(result.content[0].text)


with amid_chores():
    events = asyncio.run(events_on("2031-03-06"))
    print(ask(f"Events: {events}. Am I free after lunch?", "Yes, your afternoon is free.", "diary-model"))
