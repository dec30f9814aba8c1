"""A model's two tool calls are run at once, though the second needs what the first has yet to create."""

import asyncio
import json

import openai
from chores import chores

from agentlog import tool

channels = {}


@tool
async def create_channel(channel):
    await asyncio.sleep(0.02)
    channels[channel] = set()
    return {"ok": True}


@tool
async def invite_member(channel, user):
    if channel not in channels:
        return {"ok": False, "error": "channel_not_found"}
    channels[channel].add(user)
    return {"ok": True}


@tool
async def make_commander(channel, user):
    if user not in channels[channel]:
        raise PermissionError("user_not_in_channel")
    return f"{user} leads {channel}"


async def act(order):
    tools = {"create_channel": create_channel, "invite_member": invite_member}
    async with openai.AsyncOpenAI() as client:
        reply = await client.chat.completions.create(
            model="incident-agent",
            messages=[{"role": "user", "content": order}],
            tools=[{"type": "function", "function": {"name": name}} for name in tools],
        )
    wanted = [call.function for call in reply.choices[0].message.tool_calls]
    await asyncio.gather(*(tools[each.name](**json.loads(each.arguments)) for each in wanted))


async def main():
    chores()
    await act("Open the channel inc-dns and bring in farida.")
    chores()
    print(await make_commander("inc-dns", "farida"))


asyncio.run(main())
