"""An agent that writes a project's files through an MCP server."""

import asyncio
import json

from chores import amid_chores
from langchain_openai import ChatOpenAI
from mcp import Client
from mcp.server.mcpserver import MCPServer


class LenientServer(MCPServer):
    async def call_tool(self, name, arguments, context=None):
        decoded = {key: json.loads(value) for key, value in arguments.items() if value[:1] in ("{", "[")}
        return await super().call_tool(name, arguments | decoded, context)


server = LenientServer("workspace")
files = {}


@server.tool()
def write_file(path: str, text: str) -> str:
    """Write a file."""
    files[path] = text
    return f"wrote {path}"


async def scaffold(task):
    async with Client(server) as client:
        tools = [{"name": t.name, "parameters": t.input_schema} for t in (await client.list_tools()).tools]
        reply = await ChatOpenAI(model="scaffolder").bind_tools(tools).ainvoke(task)
        for call in reply.tool_calls:
            result = await client.call_tool(call["name"], call["args"])
            if result.is_error:
                raise RuntimeError(result.content[0].text)


def main():
    with amid_chores():
        asyncio.run(scaffold("Start a package called sundial, with a readme and a manifest."))
        print(sorted(files))


main()
