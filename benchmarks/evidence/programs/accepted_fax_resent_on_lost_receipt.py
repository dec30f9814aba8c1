"""An MCP tool retries a send whose receipt was lost, so the pharmacy gets one order three times."""

import asyncio

from chores import amid_chores, ask
from mcp import Client
from mcp.server.mcpserver import MCPServer

from agentlog import tool

server = MCPServer("surgery-fax")
received = []


@tool
def transmit(number, page):
    received.append(page)
    if len(received) < 3:
        raise ConnectionError("502 from the relay while waiting for the receipt")
    return "FX-3"


@tool
def pages_received(number):
    return {"copies": len(received)}


@server.tool()
def send_fax(number: str, page: str) -> str:
    """Send one page."""
    for _ in range(4):
        try:
            return f"sent once, receipt {transmit(number, page)}"
        except ConnectionError:
            continue
    return "not sent"


async def order(page):
    async with Client(server) as client:
        await client.call_tool("send_fax", {"number": "555-0142", "page": page})


with amid_chores():
    asyncio.run(
        order(ask("Word an order for 20 flea collars.", "Please supply 20 flea collars.", "vet-clerk"))
    )
print(f"Copies at the pharmacy: {pages_received('555-0142')['copies']}")
