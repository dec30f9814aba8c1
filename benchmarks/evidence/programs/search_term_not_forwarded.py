"""Nothing raises: an MCP tool echoes its search term but never passes it on, so all errors are counted."""

import asyncio
import json

from chores import amid_chores, ask
from mcp import Client
from mcp.server.mcpserver import MCPServer

from agentlog import tool

server = MCPServer("error-tracker")
TITLES = ["Avatar upload timed out", "Coupon code rejected", "Font failed to load", "Session store is full"]


@tool
def tracker_get(path, params):
    found = [title for title in TITLES if params.get("q", "").lower() in title.lower()]
    return {"total": len(found), "titles": found}


@server.tool()
def list_errors(status: str, search: str = "") -> str:
    """The errors whose title has the search term."""
    page = tracker_get("/errors", {"status": status})
    return json.dumps(page | {"applied": {"status": status, "search": search}})


async def call(arguments):
    async with Client(server) as client:
        return json.loads((await client.call_tool("list_errors", arguments)).content[0].text)


def answer(question):
    arguments = json.loads(ask(question, '{"status": "open", "search": "coupon"}', "oncall-planner"))
    listing = asyncio.run(call(arguments))
    return ask(f"{question}\n{listing}", f"Open coupon errors: {listing['total']}.", "oncall-writer")


with amid_chores():
    print(answer("How many open errors are about coupons?"))
