"""An MCP tool answers an id that it does not know with the status of a telephone call that has failed."""

import asyncio

from chores import ask, chores
from mcp import Client
from mcp.server.mcpserver import MCPServer

server = MCPServer("telephone")
runs = {}


@server.tool()
def place_call(business: str) -> dict[str, str]:
    """Rings a business."""
    runs["run-58213"] = {"status": "COMPLETED", "note": f"{business} has a table at eight"}
    return {"run": "run-58213"}


@server.tool()
def call_status(run: str) -> dict[str, str]:
    """How a call went."""
    return runs.get(run, {"status": "FAILED", "note": "no such run"})


async def use(name, **arguments):
    async with Client(server) as client:
        return (await client.call_tool(name, arguments)).structured_content


def main():
    chores()
    placed = asyncio.run(use("place_call", business="Osteria Nova"))
    chores()
    run = ask(f"You placed {placed}. Which run do you check?", "run-00001", "phone-agent")
    outcome = asyncio.run(use("call_status", run=run))
    chores()
    if outcome["status"] == "FAILED":
        raise RuntimeError("the call to the restaurant failed")
    print(outcome["note"])


main()
