"""An MCP server takes a query for a write unless it starts with SELECT, and so refuses one with WITH."""

import asyncio
import sqlite3
from contextlib import closing

from chores import amid_chores
from mcp import Client
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from openai import OpenAI

server = MCPServer("orchard")
DATA = "CREATE TABLE crops (tree, kg); INSERT INTO crops VALUES ('pear', 40), ('pear', 35), ('plum', 52);"


@server.tool()
def read_orchard(sql: str) -> str:
    """Run a query that changes nothing."""
    if not sql.lstrip().upper().startswith("SELECT"):
        raise ToolError("this connection may only read")
    with closing(sqlite3.connect(":memory:")) as database:
        database.executescript(DATA)
        return str(database.execute(sql).fetchone()[0])


async def run_query(sql):
    async with Client(server) as client:
        return await client.call_tool("read_orchard", {"sql": sql})


def main():
    messages = [{"role": "user", "content": "Write SQL on crops(tree, kg): the best total of any tree."}]
    with amid_chores():
        reply = OpenAI().chat.completions.create(model="orchard-analyst", messages=messages)
        result = asyncio.run(run_query(reply.choices[0].message.content))
        if result.is_error:
            raise RuntimeError(result.content[0].text)
    print(result.content[0].text)


main()
