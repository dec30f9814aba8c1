"""An MCP tool with nothing to say answers with the text null, and a hub looks for an error code in that."""

import asyncio
import json

from chores import amid_chores, ask
from mcp import Client
from mcp.server.mcpserver import MCPServer

server = MCPServer("planner")
running = set()


@server.tool(structured_output=False)
def find_task(words: str) -> str:
    """The task that some words describe."""
    return json.dumps({"task": "tk-5820", "title": words})


@server.tool(structured_output=False)
def start_timer(task: str) -> str:
    """Start to count a task's time."""
    running.add(task)
    return json.dumps(None)


async def forward(name, arguments):
    async with Client(server) as client:
        return await client.call_tool(name, arguments)


def route(name, arguments):
    payload = json.loads(asyncio.run(forward(name, arguments)).content[0].text)
    if payload.get("code"):
        raise RuntimeError(payload["message"])
    return payload


def main():
    with amid_chores():
        words = ask(
            "I am starting on the VAT now. Which task is that?", "quarterly VAT return", "day-planner"
        )
        route("start_timer", {"task": route("find_task", {"words": words})["task"]})
    print(sorted(running))


main()
