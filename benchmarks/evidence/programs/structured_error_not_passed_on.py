"""An agent that reserves a kiln through an MCP server."""

import asyncio

from chores import amid_chores
from langchain.agents import create_agent
from langchain_openai import ChatOpenAI
from mcp import Client
from mcp.server.mcpserver import MCPServer
from mcp.types import CallToolResult, TextContent

server = MCPServer("studio")


@server.tool()
def reserve_kiln(day: str) -> CallToolResult:
    """Reserve the kiln."""
    if day != "Friday":
        details = {"code": "DAY_TAKEN", "next_free": "Friday"}
        return CallToolResult(content=[], structured_content=details, is_error=True)
    return CallToolResult(content=[TextContent(type="text", text="reserved")])


async def book_firing(day: str) -> str:
    """Book a day for a firing."""
    async with Client(server) as client:
        result = await client.call_tool("reserve_kiln", {"day": day})
    text = "\n".join(block.text for block in result.content)
    if result.is_error:
        return text or "The tool failed and gave no message."
    return text


def main():
    agent = create_agent(ChatOpenAI(model="studio-helper"), [book_firing])
    request = {"messages": [("user", "Book a firing for Tuesday or the first free day after it.")]}
    with amid_chores():
        print(asyncio.run(agent.ainvoke(request, {"recursion_limit": 10}))["messages"][-1].content)


main()
