"""An MCP tool runs a command without the name it needs, and returns the command's menu as the status."""

import asyncio
import json

from chores import ask, chores
from mcp import Client
from mcp.server.mcpserver import MCPServer

server = MCPServer("print-farm")
PRINTERS = {"anvil": "printing", "bellows": "idle", "crucible": "jammed"}


def status_command(name=None, every=False):
    if every:
        return {"printers": PRINTERS}
    if name is None:
        return {"type": "prompt", "message": "Choose a printer", "choices": list(PRINTERS)}
    return {"printers": {name: PRINTERS[name]}}


@server.tool()
def printer_status() -> str:
    """What the printers are doing."""
    return json.dumps(status_command())


async def use(name):
    async with Client(server) as client:
        return json.loads((await client.call_tool(name, {})).content[0].text)


def main():
    chores()
    status = asyncio.run(use(ask("Which tool shows a free printer?", "printer_status", "farm-foreman")))
    chores()
    print(*(name for name, state in status["printers"].items() if state == "idle"))


main()
