"""An MCP tool gives a page's elements and then a screenshot, and the client keeps only the last block."""

import asyncio

from chores import amid_chores
from mcp import Client
from mcp.server.mcpserver import Image, MCPServer

server = MCPServer("browser")


@server.tool()
def open_page(url: str):
    """Open a page."""
    tree = f"[1] button Pay now, at {url}"
    return [tree, Image(data=b"\x89PNG\r\n", format="png")] if url.endswith("checkout") else tree


async def observe(urls):
    async with Client(server) as client:
        for url in urls:
            result = await client.call_tool("open_page", {"url": url})
            print(result.content[-1].text)


with amid_chores():
    asyncio.run(observe([f"https://shop.example/{page}" for page in ("home", "basket", "checkout")]))
