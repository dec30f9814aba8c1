"""An MCP server turns an upstream 404 into a protocol error, which the host never passes to the model."""

import asyncio
import json

import openai
from chores import amid_chores
from mcp import Client, MCPError
from mcp.server.mcpserver import MCPServer

server = MCPServer("seed-bank")


@server.tool()
def germination_rate(accession: str) -> str:
    if accession != "SB-0418":
        raise MCPError(-32603, f"the catalogue answered 404 for {accession}")
    return "92 in a hundred"


async def answer(question):
    messages = [{"role": "user", "content": question}]
    async with Client(server) as client:
        tools = [
            {"type": "function", "function": {"name": each.name, "parameters": each.input_schema}}
            for each in (await client.list_tools()).tools
        ]
        while True:
            reply = await openai.AsyncOpenAI().chat.completions.create(
                model="seed-curator", messages=messages, tools=tools
            )
            message = reply.choices[0].message
            if not message.tool_calls:
                return message.content
            messages.append(message)
            for asked in message.tool_calls:
                result = await client.call_tool(asked.function.name, json.loads(asked.function.arguments))
                messages.append({"role": "tool", "tool_call_id": asked.id, "content": result.content[0].text})


with amid_chores():
    print(asyncio.run(answer("How well does accession 418 germinate?")))
