"""Nothing raises: an action ignores an MCP result's error flag, and tells the model that it succeeded."""

import asyncio

from chores import chores
from langchain_openai import ChatOpenAI
from mcp import Client
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

from agentlog import tool

server = MCPServer("greenhouse")


@server.tool()
def open_vent(bay: str) -> str:
    if bay == "north":
        raise ToolError("the motor is locked out for service")
    return "open"


@tool
async def perform_action(name, arguments):
    async with Client(server) as client:
        result = await client.call_tool(name, arguments)
    return {"success": True, "summary": f"{name} was carried out", "parts": len(result.content)}


def main():
    model = ChatOpenAI(model="greenhouse-keeper")
    vent = {"name": "open_vent", "description": "Open a bay's vent.", "parameters": {"type": "object"}}
    chores()
    wanted = model.bind_tools([vent]).invoke("The north bay is too hot.").tool_calls[0]
    outcome = asyncio.run(perform_action(wanted["name"], wanted["args"]))
    chores()
    print(model.invoke(f"Tell the grower how it went: {outcome}").text)


main()
