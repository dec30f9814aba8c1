"""An agent changes a courier account through the firm's MCP server."""

import asyncio
import json

from chores import amid_chores
from mcp import Client
from mcp.server.mcpserver import MCPServer
from openai import OpenAI

server = MCPServer("courier-accounts")
WEIGHTS = {"economy": 1, "express": 3}
accounts = {"florist": {"service": "economy", "daily_cap": 45, "pickup": "15:00"}}


@server.tool()
def show_account(account: str) -> dict:
    """An account's settings."""
    return accounts[account]


@server.tool()
def update_account(account: str, service: str | None = None, daily_cap: int | None = None) -> dict:
    """Change the settings that are given."""
    settings = accounts[account]
    if service:
        settings["daily_cap"] = settings["daily_cap"] * WEIGHTS[service] // WEIGHTS[settings["service"]]
        settings["service"] = service
    if daily_cap is not None:
        settings["daily_cap"] = daily_cap
    return settings


async def assist(request):
    messages = [{"role": "user", "content": request}]
    async with Client(server) as client:
        tools = [
            {"type": "function", "function": {"name": each.name, "parameters": each.input_schema}}
            for each in (await client.list_tools()).tools
        ]
        while True:
            reply = OpenAI().chat.completions.create(model="account-keeper", messages=messages, tools=tools)
            message = reply.choices[0].message
            if not message.tool_calls:
                return message.content
            messages.append(message.model_dump(exclude_none=True))
            for each in message.tool_calls:
                result = await client.call_tool(each.function.name, json.loads(each.function.arguments))
                messages.append({"role": "tool", "tool_call_id": each.id, "content": result.content[0].text})


def main():
    with amid_chores():
        print(asyncio.run(assist("Move the florist to express, and change nothing else.")))
    print("daily cap", accounts["florist"]["daily_cap"])


main()
