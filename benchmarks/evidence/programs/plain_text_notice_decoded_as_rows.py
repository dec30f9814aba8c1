"""An MCP server words a failure as plain text, and a client that expects JSON decodes it."""

import asyncio
import json

from chores import chores
from mcp import Client
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

server = MCPServer("depot-reports")


@server.tool()
def set_locale(locale: str) -> str:
    raise ToolError(f"{locale} is not installed, so reports stay in English")


@server.tool(structured_output=False)
def run_report(report: str) -> str:
    if report == "tyre_wear":
        return "Report tyre_wear could not run: its table is being rebuilt."
    return json.dumps([{"bus": 12, report: 340}, {"bus": 31, report: 295}])


async def fetch(reports):
    async with Client(server) as client:
        if (await client.call_tool("set_locale", {"locale": "cy"})).is_error:
            print("Using the default language.")
        return [(await client.call_tool("run_report", {"report": name})).content[0].text for name in reports]


def main():
    chores()
    texts = asyncio.run(fetch(["mileage", "tyre_wear", "fuel"]))
    chores()
    for text in texts:
        print(len(json.loads(text)), "rows")


main()
