"""Nothing raises: an MCP tool's failure is passed on as a success, so its text ends the run as the answer."""

import asyncio

from chores import amid_chores
from llama_index.core.agent.workflow import FunctionAgent
from llama_index.core.tools import FunctionTool
from llama_index.llms.openai import OpenAI
from mcp import Client
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

server = MCPServer("observatory")


@server.tool()
def reserve_dome(dome: str) -> str:
    if dome == "east":
        raise ToolError("the east dome is shut for repairs, try west")
    return f"the {dome} dome is yours"


async def book_telescope(dome: str) -> str:
    """Book the telescope of the east or the west dome."""
    async with Client(server) as client:
        return (await client.call_tool("reserve_dome", {"dome": dome})).content[0].text


async def ask(question):
    booking = FunctionTool.from_defaults(async_fn=book_telescope, return_direct=True)
    return await FunctionAgent(llm=OpenAI(model="gpt-4o-mini"), tools=[booking]).run(question)


def main():
    with amid_chores():
        print(asyncio.run(ask("Book me any telescope for tonight.")))


main()
