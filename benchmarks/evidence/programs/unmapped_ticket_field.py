"""Nothing raises: an MCP server cannot load its field names, skips the update, and reports success."""

import asyncio
import json

from chores import amid_chores, ask
from mcp import Client
from mcp.server.mcpserver import MCPServer

from agentlog import tool

server = MCPServer("tracker")
TICKETS = {"OPS-41": {"f_title": "Slow exports", "f_area": "unsorted"}}


@tool
def fetch_field_ids(project):
    raise TimeoutError(f"the field list of {project} took over 10 s")


def field_ids(project):
    try:
        return fetch_field_ids(project)
    except OSError:
        return {}


@server.tool()
def update_ticket(key: str, fields: dict):
    """Change a ticket's fields."""
    ids = field_ids(key.split("-")[0])
    TICKETS[key] |= {ids[name]: value for name, value in fields.items() if name in ids}
    return "The ticket was updated."


@server.tool()
def read_ticket(key: str):
    """A ticket's fields."""
    return TICKETS[key]


async def triage(key):
    fields = json.loads(ask(f"Choose an area for {key}.", '{"area": "reporting"}', "triage-model"))
    async with Client(server) as client:
        await client.call_tool("update_ticket", {"key": key, "fields": fields})
        return (await client.call_tool("read_ticket", {"key": key})).content[0].text


with amid_chores():
    print(json.loads(asyncio.run(triage("OPS-41")))["f_area"])
