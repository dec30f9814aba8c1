"""An MCP server refuses a row without setting its error flag, so the client counts the row as made."""

import asyncio
import json

from chores import ask, chores
from mcp import Client
from mcp.server.mcpserver import MCPServer

server = MCPServer("tables")
STAGES = ("New", "Quoted", "Won")
rows = {}


@server.tool()
def add_row(company: str, stage: str) -> str:
    """Add a lead."""
    if stage not in STAGES:
        return f"{stage} is not one of the options of stage"
    rows[company] = stage
    return f"Row {len(rows)} added"


@server.tool()
def read_rows() -> str:
    """Each lead's stage."""
    return json.dumps(rows)


async def call(name, arguments):
    async with Client(server) as client:
        result = await client.call_tool(name, arguments)
    if result.is_error:
        raise RuntimeError(result.content[0].text)
    return result.content[0].text


def main():
    chores()
    notes = "Alder Foods has our quote. Brandt Glass is haggling."
    leads = json.loads(ask(notes, '{"Alder Foods": "Quoted", "Brandt Glass": "Negotiating"}', "lead-filer"))
    for company, stage in leads.items():
        asyncio.run(call("add_row", {"company": company, "stage": stage}))
    chores()
    table = json.loads(asyncio.run(call("read_rows", {})))
    print([f"{company}: {table[company]}" for company in leads])


main()
