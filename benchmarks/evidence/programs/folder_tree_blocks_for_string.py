"""An MCP tool declares its structured content as a string and fills it with a list of blocks."""

import asyncio
import json

from chores import amid_chores, ask
from mcp import Client
from mcp.server.lowlevel import Server
from mcp.types import CallToolResult, ListToolsResult, TextContent, Tool

OUTPUT = {"type": "object", "properties": {"listing": {"type": "string"}}, "required": ["listing"]}
FOLDERS = {"receipts": ["march.pdf", "april.pdf"]}


async def list_tools(context, params):
    return ListToolsResult(
        tools=[Tool(name="folder_tree", input_schema={"type": "object"}, output_schema=OUTPUT)]
    )


async def call_tool(context, params):
    text = json.dumps(FOLDERS[params.arguments["folder"]])
    return CallToolResult(
        content=[TextContent(type="text", text=text)],
        structured_content={"listing": [{"type": "text", "text": text}]},
    )


server = Server("files", on_list_tools=list_tools, on_call_tool=call_tool)


async def count_files():
    folder = ask("Which folder has the expenses?", "receipts", "filing-agent")
    async with Client(server) as client:
        result = await client.call_tool("folder_tree", {"folder": folder})
    return len(json.loads(result.structured_content["listing"]))


with amid_chores():
    print(asyncio.run(count_files()))
