"""Nothing raises: an MCP host passes on only a result's first block, which holds a page's details alone."""

import asyncio
import json

import openai
from chores import amid_chores
from mcp import Client
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

from agentlog import tool

server = MCPServer("pottery-wiki")


@server.tool()
def mark_as_read(page: str) -> str:
    raise ToolError("guests have no reading list")


@server.tool(structured_output=False)
def open_page(page: str) -> list[str]:
    return [json.dumps({"title": page, "revision": 6}), "Fire stoneware glaze to 1240 degrees."]


@tool
async def page_for_model(client, page):
    return (await client.call_tool("open_page", {"page": page})).content[0].text


async def answer(question):
    async with Client(server) as client:
        page = await page_for_model(client, "Kiln settings")
        marked = await client.call_tool("mark_as_read", {"page": "Kiln settings"})
    messages = [{"role": "system", "content": page}, {"role": "user", "content": question}]
    reply = await openai.AsyncOpenAI().chat.completions.create(model="studio-aide", messages=messages)
    return {"text": reply.choices[0].message.content, "bookmarked": not marked.is_error}


with amid_chores():
    print(asyncio.run(answer("How hot do I fire stoneware glaze?"))["text"])
