"""A client lists an MCP server's tools once, ignores the cursor, and does not know those on the next page."""

import asyncio

from chores import ask, chores
from mcp import Client
from mcp.server.lowlevel import Server
from mcp.types import CallToolResult, ListToolsResult, TextContent, Tool

NAMES = ["list_sites", "list_sections", "list_authors", "clear_cache", "get_article", "publish_article"]
PAGE = 4


async def list_tools(context, params):
    start = int(params.cursor.removeprefix("after-")) if params and params.cursor else 0
    tools = [Tool(name=name, input_schema={"type": "object"}) for name in NAMES[start : start + PAGE]]
    return ListToolsResult(
        tools=tools, next_cursor=f"after-{start + PAGE}" if NAMES[start + PAGE :] else None
    )


async def call_tool(context, params):
    return CallToolResult(content=[TextContent(type="text", text=f"{params.name}: done")])


server = Server("newsroom", on_list_tools=list_tools, on_call_tool=call_tool)


async def discover():
    async with Client(server) as client:
        return [each.name for each in (await client.list_tools()).tools]


async def invoke(commands, name, slug):
    if name not in commands:
        raise ValueError(f"{name} is not a command of this server")
    async with Client(server) as client:
        return (await client.call_tool(name, {"slug": slug})).content[0].text


def main():
    chores()
    commands = asyncio.run(discover())
    chores()
    prompt = "The handbook says that publish_article puts a draft live. Put spring-fair live."
    name, slug = ask(prompt, "publish_article spring-fair", "cms-agent").split()
    print(asyncio.run(invoke(commands, name, slug)))


main()
