"""A converter of MCP tools makes optional parameters required, and a call that omits one is refused."""

import asyncio

from chores import amid_chores
from langchain_core.tools import StructuredTool
from langchain_openai import ChatOpenAI
from mcp import Client
from mcp.server.mcpserver import MCPServer
from pydantic import create_model

server = MCPServer("lost-property")


@server.tool()
def find_item(kind: str, station: str = "") -> str:
    """Find a lost item."""
    return f"one {kind} at {station or 'Aldgate'}"


def converted(client, listed):
    async def run(**arguments):
        return (await client.call_tool(listed.name, arguments)).content[0].text

    schema = create_model(listed.name, **dict.fromkeys(listed.input_schema["properties"], (str, ...)))
    return StructuredTool(name=listed.name, description=listed.description, args_schema=schema, coroutine=run)


async def answer(question):
    async with Client(server) as client:
        tools = {each.name: converted(client, each) for each in (await client.list_tools()).tools}
        reply = await ChatOpenAI(model="property-clerk").bind_tools(list(tools.values())).ainvoke(question)
        asked = reply.tool_calls[0]
        return await tools[asked["name"]].ainvoke(asked["args"])


def main():
    with amid_chores():
        print(asyncio.run(answer("Has an oboe been handed in anywhere?")))


main()
