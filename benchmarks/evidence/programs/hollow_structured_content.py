"""An MCP tool's tree comes as text beside an empty structured result, which is the part that is read."""

import asyncio

from chores import ask, chores
from mcp import Client
from mcp.server.mcpserver import MCPServer
from mcp.types import CallToolResult, TextContent

server = MCPServer("code-graph")
CALLERS = {"round_vat": ["invoice_total", "refund_total"]}


@server.tool()
def find_callers(function: str, layout: str = "tree") -> CallToolResult:
    """Who calls a function."""
    callers = CALLERS[function]
    text = "\n".join([function, *(f"  <- {caller}" for caller in callers)])
    structured = {"callers": callers} if layout == "json" else {}
    return CallToolResult(content=[TextContent(type="text", text=text)], structured_content=structured)


async def look_up(function):
    async with Client(server) as client:
        result = await client.call_tool("find_callers", {"function": function})
    return result.structured_content


def main():
    chores()
    function = ask("Which function rounds the tax?", "round_vat", "refactor-agent")
    graph = asyncio.run(look_up(function))
    chores()
    print(", ".join(graph["callers"]))


main()
