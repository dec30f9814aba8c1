"""One hit with an impossible date makes an MCP server's whole file search fail."""

import asyncio
from datetime import datetime, timedelta

from chores import amid_chores, ask
from mcp import Client
from mcp.server.mcpserver import MCPServer

from agentlog import tool

server = MCPServer("file-finder")
TICKS = {"deed.pdf": 133_500_000_000_000_000, "deed_scan.tif": 2**64 - 1, "map.png": 133_600_000_000_000_000}


@tool
def query_index(word):
    return [{"file": name, "ticks": ticks} for name, ticks in TICKS.items() if word in name]


def modified(hit):
    return datetime(1601, 1, 1) + timedelta(microseconds=hit["ticks"] // 10)


@server.tool()
def find_files(word: str) -> str:
    """Find files by a word of their name."""
    return "; ".join(f"{hit['file']} {modified(hit):%Y-%m-%d}" for hit in query_index(word))


async def find(request):
    word = ask(f"One word to search file names for: {request}", "deed", "archivist")
    async with Client(server) as client:
        result = await client.call_tool("find_files", {"word": word})
    if result.is_error:
        raise RuntimeError(result.content[0].text)
    return result.content[0].text


def main():
    with amid_chores():
        print(asyncio.run(find("Where are the papers that prove we own the orchard?")))


main()
