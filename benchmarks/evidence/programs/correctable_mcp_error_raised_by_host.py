"""An MCP error result says how to mend the call, but the host raises it and the model never sees it."""

import asyncio
import json

import openai
from chores import amid_chores
from mcp import Client
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

server = MCPServer("print-room")


@server.tool()
def last_job(account: str) -> str:
    raise ToolError(f"{account} has printed nothing yet")


@server.tool()
def print_poster(size: str) -> str:
    if size not in ("A1", "A2"):
        raise ToolError(f"size {size} is unknown; use A1 or A2")
    return "queued"


def text_of(result):
    if result.is_error:
        raise RuntimeError(f"tool failed: {result.content[0].text}")
    return result.content[0].text


async def serve(request):
    async with Client(server) as client:
        earlier = await client.call_tool("last_job", {"account": "choir"})
        note = "A new customer." if earlier.is_error else earlier.content[0].text
        poster = next(each for each in (await client.list_tools()).tools if each.name == "print_poster")
        reply = await openai.AsyncOpenAI().chat.completions.create(
            model="print-clerk",
            messages=[{"role": "system", "content": note}, {"role": "user", "content": request}],
            tools=[
                {"type": "function", "function": {"name": poster.name, "parameters": poster.input_schema}}
            ],
        )
        asked = reply.choices[0].message.tool_calls[0].function
        result = await client.call_tool(asked.name, json.loads(asked.arguments))
    return text_of(result)


with amid_chores():
    print(asyncio.run(serve("Print our concert poster as big as you can.")))
