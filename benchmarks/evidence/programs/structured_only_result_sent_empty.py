"""An agent that reads a greenhouse's climate through an MCP server."""

import asyncio

from chores import amid_chores
from langchain.agents import create_agent
from langchain_openai import ChatOpenAI
from mcp import Client
from mcp.server.mcpserver import MCPServer
from mcp.types import CallToolResult

server = MCPServer("greenhouse")


@server.tool()
def climate(bay: str) -> CallToolResult:
    """Give a bay's climate."""
    return CallToolResult(content=[], structured_content={"bay": bay, "humidity": 83, "celsius": 26.5})


async def bay_climate(bay: str) -> str:
    """Give a bay's humidity and temperature."""
    async with Client(server) as client:
        result = await client.call_tool("climate", {"bay": bay})
    return "\n".join(block.text for block in result.content)


def main():
    agent = create_agent(ChatOpenAI(model="head-grower"), [bay_climate])
    with amid_chores():
        state = asyncio.run(agent.ainvoke({"messages": [("user", "How humid is the orchid bay?")]}))
        print(state["messages"][-1].content)


main()
