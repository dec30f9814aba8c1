"""An MCP server's output schema is made from an API's description, which omits that a field may be null."""

import asyncio

from chores import amid_chores, ask
from mcp import Client
from mcp.server.mcpserver import MCPServer
from pydantic import BaseModel

from agentlog import tool

server = MCPServer("company-register")


class Company(BaseModel):
    name: str
    town: str
    closed_on: str


@tool
def register_get(query):
    return {"name": "Tuilerie Vasseur", "town": "Beauvais", "closed_on": None}


@server.tool()
def find_company(query: str) -> Company:
    """A company's entry in the register."""
    return register_get(query)


async def look_up(query):
    async with Client(server) as client:
        return await client.call_tool("find_company", {"query": query})


def main():
    with amid_chores():
        query = ask("Where is our tile supplier based? Give a search.", "vasseur tiles", "supplier-checker")
        result = asyncio.run(look_up(query))
        if result.is_error:
            raise RuntimeError(result.content[0].text)
    print(result.structured_content["town"])


main()
