"""An agent reads a ranch's calendar through an MCP server."""

import asyncio
from datetime import UTC, datetime, timedelta, timezone

from chores import amid_chores, chores
from mcp import Client
from mcp.server.mcpserver import MCPServer
from openai import OpenAI

from agentlog import tool

server = MCPServer("ranch-calendar")
RANCH_TIME = timezone(timedelta(hours=-6))
login = {"fresh": False}


@tool
def calendar_feed(week):
    if not login["fresh"]:
        raise PermissionError("the calendar's login has lapsed")
    return [
        {"title": "Farrier", "start": "2031-09-16T15:00:00"},
        {"title": "Cattle sale", "start": "2031-09-19"},
    ]


@tool
def renew_login():
    login["fresh"] = True
    return {"valid_for": 3600}


@server.tool()
def week_ahead(week: int) -> str:
    """A week's events, in the ranch's time."""
    try:
        events = calendar_feed(week)
    except PermissionError:
        renew_login()
        events = calendar_feed(week)
    lines = []
    for event in events:
        start = datetime.fromisoformat(event["start"]).replace(tzinfo=UTC).astimezone(RANCH_TIME)
        lines.append(f"{event['title']} on {start:%A %d %B}")
    return "; ".join(lines)


async def answer(question):
    async with Client(server) as client:
        week = (await client.call_tool("week_ahead", {"week": 38})).content[0].text
    messages = [{"role": "user", "content": f"{week}\n{question}"}]
    return OpenAI().chat.completions.create(model="ranch-hand", messages=messages).choices[0].message.content


def main():
    chores()
    with amid_chores():
        print(asyncio.run(answer("Which day is the cattle sale?")))


main()
