"""An MCP call fails on a background loop that only ever reports success, so the agent waits in vain."""

import asyncio
import json
import queue
import threading

from chores import amid_chores, ask
from mcp import Client
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

server = MCPServer("clocks")
TIMES = {"Asia/Kolkata": "17:30", "Europe/Lisbon": "12:00"}


@server.tool()
def local_time(zone: str) -> str:
    if zone not in TIMES:
        raise ToolError(f"unknown zone {zone}")
    return TIMES[zone]


async def relay(arguments, answers):
    async with Client(server) as client:
        result = await client.call_tool("local_time", arguments)
    if not result.is_error:
        answers.put(result.content[0].text)


def call_and_wait(arguments):
    answers = queue.Queue()
    threading.Thread(target=asyncio.run, args=(relay(arguments, answers),), daemon=True).start()
    return answers.get(timeout=3)


def main():
    with amid_chores():
        arguments = ask("Call local_time for Mumbai.", '{"zone": "Asia/Mumbai"}', "meeting-planner")
        print(call_and_wait(json.loads(arguments)))


main()
