"""An MCP tool's optional parameter is described with anyOf, and a host's adapter reads a type from each."""

import asyncio

from chores import amid_chores, ask
from mcp import Client
from mcp.server.mcpserver import MCPServer

server = MCPServer("newsroom")


@server.tool()
def read_article(slug: str) -> str:
    """An article's text."""
    return f"The text of {slug}."


@server.tool()
def search_news(words: str, only_sites: list[str] | None = None) -> str:
    """Headlines for some words."""
    return f"3 headlines on {words}"


async def offered():
    async with Client(server) as client:
        return (await client.list_tools()).tools


def signature(described):
    fields = described.input_schema["properties"]
    return f"{described.name}({', '.join(name + ': ' + field['type'] for name, field in fields.items())})"


def main():
    with amid_chores():
        menu = "\n".join(signature(each) for each in asyncio.run(offered()))
        print(ask(f"{menu}\nWhich tool finds news of the ferry strike?", "search_news", "news-scout"))


main()
