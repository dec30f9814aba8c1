"""A client ignores the error flag of an MCP result, so the error's text is printed as a gate code."""

import asyncio

from chores import amid_chores
from mcp import Client
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

from agentlog import tool

server = MCPServer("marina")


@server.tool()
def issue_gate_code(pontoon: str) -> str:
    """Make a visitor's code for the gate of a pontoon."""
    if pontoon == "D":
        raise ToolError("the lock controller of pontoon D is offline")
    return "4471"


@tool
def hold_berth(berth):
    if berth in ("D2", "D3"):
        raise LookupError(f"{berth} is occupied")
    return berth


@tool
def print_ticket(berth, gate_code):
    return f"Berth {berth}, gate code {gate_code}"


def first_free(berths):
    for berth in berths:
        try:
            return hold_berth(berth)
        except LookupError:
            continue
    return None


async def check_in(berths):
    berth = first_free(berths)
    async with Client(server) as client:
        result = await client.call_tool("issue_gate_code", {"pontoon": berth[0]})
    return print_ticket(berth, result.content[0].text)


with amid_chores():
    print(asyncio.run(check_in(["A1"])))
    print(asyncio.run(check_in(["D2", "D3", "D4"])))
