"""An MCP screenshot is shrunk but its note still gives the display's ratio, so a click lands elsewhere."""

import asyncio
import re

from chores import amid_chores, ask
from mcp import Client
from mcp.server.mcpserver import MCPServer

server = MCPServer("phone-browser")
VIEWPORT, PIXEL_RATIO, WIDEST = 412, 2, 412
BUTTONS = {"Clear basket": (120, 280, 200, 340), "Pay now": (260, 590, 380, 650)}


@server.tool(structured_output=False)
def capture_page() -> str:
    """What the page looks like."""
    width = min(VIEWPORT * PIXEL_RATIO, WIDEST)
    return f"basket.png is {width} px wide. To tap, divide its positions by {PIXEL_RATIO}."


@server.tool(structured_output=False)
def tap_at(x: int, y: int) -> str:
    """Tap at a place in the viewport."""
    for label, (left, top, right, bottom) in BUTTONS.items():
        if left <= x <= right and top <= y <= bottom:
            return f"Tapped {label}"
    return "Tapped the background"


async def pay():
    async with Client(server) as client:
        note = (await client.call_tool("capture_page", {})).content[0].text
        place = ask(f"{note}\nWhere in the picture is the button to pay?", "320 620", "screen-reader")
        divisor = int(re.search(r"by (\d+)", note)[1])
        x, y = (int(number) // divisor for number in place.split())
        return (await client.call_tool("tap_at", {"x": x, "y": y})).content[0].text


def main():
    with amid_chores():
        outcome = asyncio.run(pay())
        if "Pay" not in outcome:
            raise RuntimeError(f"the payment form did not open: {outcome}")
    print(outcome)


main()
