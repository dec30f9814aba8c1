"""Nothing raises: a model fills optional filters with blanks, and an MCP tool matches rows against them."""

import asyncio
import json

from chores import amid_chores, ask
from mcp import Client
from mcp.server.mcpserver import MCPServer

server = MCPServer("shop-admin")
PLANS = [
    {"name": "Starter", "tier": "basic", "renews": True},
    {"name": "Studio", "tier": "pro", "renews": True},
    {"name": "Lifetime", "tier": "pro", "renews": False},
]


@server.tool()
def get_plans(tier: str | None = None, renews: bool | None = None) -> str:
    """The plans on sale. Every filter is optional."""
    wanted = {key: value for key, value in {"tier": tier, "renews": renews}.items() if value is not None}
    names = [plan["name"] for plan in PLANS if wanted.items() <= plan.items()]
    return json.dumps({"plans": names})


async def call(arguments):
    async with Client(server) as client:
        return json.loads((await client.call_tool("get_plans", arguments)).content[0].text)


def answer(question):
    arguments = json.loads(ask(question, '{"tier": "", "renews": false}', "admin-planner"))
    found = asyncio.run(call(arguments))
    return ask(f"{question}\n{found}", f"You sell {len(found['plans'])} plans.", "admin-writer")


with amid_chores():
    print(answer("How many plans do we sell?"))
