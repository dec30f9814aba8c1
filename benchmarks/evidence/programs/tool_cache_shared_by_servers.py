"""Two agents of a vineyard, each with the tools of an MCP server."""

import asyncio

from chores import amid_chores, chores
from langchain_openai import ChatOpenAI
from mcp import Client
from mcp.server.mcpserver import MCPServer

SERVERS = {"office": MCPServer("office"), "lab": MCPServer("lab")}
SERVERS["office"].add_tool(lambda name: f"{name} is on shift", "find_picker", description="Find a picker.")
SERVERS["lab"].add_tool(lambda vat: "22.4 Brix", "sugar_level", description="Measure a vat's sugar.")
offered = []


async def tools_of(server):
    if not offered:
        async with Client(SERVERS[server]) as client:
            listed = (await client.list_tools()).tools
        offered.extend({"name": each.name, "parameters": each.input_schema} for each in listed)
    return offered


async def work(model, server, task):
    reply = await ChatOpenAI(model=model).bind_tools(await tools_of(server)).ainvoke(task)
    async with Client(SERVERS[server]) as client:
        result = await client.call_tool(reply.tool_calls[0]["name"], reply.tool_calls[0]["args"])
    return result.content[0].text


async def main():
    chores()
    await work("harvest-foreman", "office", "Is Ilse working today?")
    with amid_chores():
        print(await work("cellar-analyst", "lab", "How sweet is vat 9?"))


asyncio.run(main())
