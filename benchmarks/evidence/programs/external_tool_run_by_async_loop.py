"""A depot assistant runs its own tools, and hands back the calls meant for the courier's handset."""

import asyncio
import json

import openai
from chores import amid_chores

from agentlog import tool

OWN = {"find_parcel": lambda street: {"parcel": "PK-3381", "street": street}}
ON_HANDSET = ["capture_signature"]
TOOLS = [{"type": "function", "function": {"name": name}} for name in [*OWN, *ON_HANDSET]]


@tool
async def run_own_tool(name, arguments):
    return OWN[name](**arguments)


async def respond(request):
    client = openai.AsyncOpenAI()
    messages = [{"role": "user", "content": request}]
    for_handset = []
    while True:
        reply = await client.chat.completions.create(model="depot-aide", messages=messages, tools=TOOLS)
        message = reply.choices[0].message
        if not message.tool_calls:
            return message.content
        messages.append(message.to_dict())
        for call in message.tool_calls:
            if call.function.name in ON_HANDSET:
                for_handset.append(call.function.name)
            result = await run_own_tool(call.function.name, json.loads(call.function.arguments))
            messages.append({"role": "tool", "tool_call_id": call.id, "content": json.dumps(result)})
        if for_handset:
            return f"handset: {', '.join(for_handset)}"


with amid_chores():
    print(asyncio.run(respond("I am at Tanner Row. Get the parcel signed for.")))
