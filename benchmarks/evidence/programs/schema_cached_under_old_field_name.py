"""A client reads an MCP tool's schema by its old name, caches an empty one, and the model passes nothing."""

import asyncio
import json

from chores import amid_chores
from mcp import Client
from mcp.server.mcpserver import MCPServer
from openai import OpenAI

server = MCPServer("harbour")


@server.tool()
def high_tide(port: str) -> str:
    """Give the time of the next high tide."""
    return f"{port}: 14:52"


async def catalogue():
    async with Client(server) as client:
        listed = (await client.list_tools()).tools
    return [{"name": each.name, "parameters": getattr(each, "inputSchema", None) or {}} for each in listed]


async def use(asked):
    async with Client(server) as client:
        return await client.call_tool(asked.name, json.loads(asked.arguments))


def main():
    with amid_chores():
        tools = [{"type": "function", "function": each} for each in asyncio.run(catalogue())]
        messages = [{"role": "user", "content": "When is high tide at Oban?"}]
        reply = OpenAI().chat.completions.create(model="harbour-pilot", messages=messages, tools=tools)
        result = asyncio.run(use(reply.choices[0].message.tool_calls[0].function))
        if result.is_error:
            raise RuntimeError(result.content[0].text)
    print(result.content[0].text)


main()
