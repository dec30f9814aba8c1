"""Nothing raises: an agent looks for its MCP server at a former path, and runs on without those tools."""

import asyncio
import contextlib

from chores import chores
from langchain_openai import ChatOpenAI
from mcp import Client
from mcp.server.mcpserver import MCPServer

from agentlog import tool

tickets = MCPServer("tickets")
MOUNTS = {"/helpdesk/mcp": tickets}


@tickets.tool()
def read_ticket(number: int) -> str:
    """Read a ticket."""
    return "The export drops the last row."


@tool
async def connect_tools(path):
    if path not in MOUNTS:
        raise ConnectionError(f"404 Not Found: {path}")
    async with Client(MOUNTS[path]) as client:
        listed = (await client.list_tools()).tools
    return [{"name": each.name, "parameters": each.input_schema} for each in listed]


def main():
    tools = [{"name": "read_file", "description": "Read a file.", "parameters": {"type": "object"}}]
    chores()
    with contextlib.suppress(ConnectionError):
        tools += asyncio.run(connect_tools("/mcp"))
    chores()
    reply = ChatOpenAI(model="ticket-fixer").bind_tools(tools).invoke("Fix what ticket 7730 describes.")
    print(reply.text or reply.tool_calls[0]["name"])


main()
