"""A client adds to its list of MCP tools on a refresh, and so offers one that the server has withdrawn."""

import asyncio

from chores import ask, chores
from mcp import Client
from mcp.server.mcpserver import MCPServer

server = MCPServer("documents")
known = {}


def export_pdf(name: str):
    """Export a document."""
    return f"{name}.pdf"


def render_document(name: str):
    """Export a document."""
    return f"{name}.pdf"


async def refresh():
    async with Client(server) as client:
        known.update({each.name: each.description for each in (await client.list_tools()).tools})


async def use(name, arguments):
    async with Client(server) as client:
        return await client.call_tool(name, arguments)


def export(document):
    prompt = f"Tools: {', '.join(known)}. Export {document}."
    choice, name = ask(prompt, f"{next(iter(known))} {document}", "office-agent").split()
    result = asyncio.run(use(choice, {"name": name}))
    if result.is_error:
        raise RuntimeError(result.content[0].text)
    return result.content[0].text


def main():
    server.add_tool(export_pdf)
    asyncio.run(refresh())
    chores()
    export("agenda")
    server.remove_tool("export_pdf")
    server.add_tool(render_document)
    asyncio.run(refresh())
    try:
        print(export("minutes"))
    finally:
        chores()


main()
