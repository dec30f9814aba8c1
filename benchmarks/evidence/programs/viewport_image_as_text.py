"""An MCP host reads the text of every block of a result, and one tool answers with a picture."""

import asyncio
import base64

from chores import amid_chores, ask
from mcp import Client
from mcp.server.mcpserver import MCPServer
from mcp.types import CallToolResult, ImageContent

server = MCPServer("modeller")


@server.tool()
def scene_objects() -> str:
    """What the scene holds."""
    return "Teapot, Lamp, Camera"


@server.tool()
def capture_viewport() -> CallToolResult:
    """What the camera sees."""
    data = base64.b64encode(b"\x89PNG\r\n\x1a\n" + bytes(range(90))).decode()
    return CallToolResult(content=[ImageContent(type="image", data=data, mime_type="image/png")])


async def call(name):
    async with Client(server) as client:
        return await client.call_tool(name, {})


def chat(seen):
    for choice in ("scene_objects", "capture_viewport"):
        result = asyncio.run(call(ask(f"{seen}\nWhich tool next?", choice, "scene-assistant")))
        seen = "\n".join(block.text for block in result.content)
    return seen


with amid_chores():
    print(chat("Is the teapot well lit?"))
