"""A gateway client returns None for an MCP error result, and its caller asks that None if it is an error."""

import asyncio

from chores import chores
from mcp import Client
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

from agentlog import tool

server = MCPServer("cold-store")
PALLETS = {"P-204": "aisle 3", "P-219": "aisle 8"}


@server.tool()
def locate_pallet(pallet: str) -> str:
    if pallet not in PALLETS:
        raise ToolError(f"{pallet} has left the store")
    return PALLETS[pallet]


@tool
async def through_gateway(client, pallet):
    result = await client.call_tool("locate_pallet", {"pallet": pallet})
    return None if result.is_error else result


async def locate(pallets):
    async with Client(server) as client:
        return {pallet: await through_gateway(client, pallet) for pallet in pallets}


def main():
    chores()
    results = asyncio.run(locate(["P-204", "P-211", "P-219"]))
    chores()
    for pallet, result in results.items():
        print(pallet, "not found" if result.is_error else result.content[0].text)


main()
