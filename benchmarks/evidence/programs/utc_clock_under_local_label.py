"""Nothing raises: an MCP calendar saves an event, but shows its UTC time under the local zone's name."""

import asyncio
from datetime import UTC, datetime

from chores import amid_chores, ask
from mcp import Client
from mcp.server.mcpserver import MCPServer

server = MCPServer("calendar")
events = {}


@server.tool()
def add_event(title: str, start: str, zone: str) -> str:
    """Saves an event."""
    events[title] = (datetime.fromisoformat(start).astimezone(UTC), zone)
    return "saved"


@server.tool()
def show_event(title: str) -> str:
    """When an event starts."""
    start, zone = events[title]
    return f"{title} starts at {start:%H:%M} ({zone})"


async def book_and_confirm():
    start = ask("Book the dentist for 9:15 on 6 May, in Denver.", "2031-05-06T09:15-06:00", "diary-agent")
    async with Client(server) as client:
        await client.call_tool("add_event", {"title": "Dentist", "start": start, "zone": "America/Denver"})
        shown = (await client.call_tool("show_event", {"title": "Dentist"})).content[0].text
    return ask(f"Tell the user: {shown}", f"Your appointment is at {shown.split()[3]}.", "diary-agent")


with amid_chores():
    print(asyncio.run(book_and_confirm()))
