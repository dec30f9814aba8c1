"""An agent that builds workflows looks up what an integration offers before it adds a step."""

import json

import openai
from chores import amid_chores

from agentlog import tool

TOOLS = [{"type": "function", "function": {"name": "list_resources", "parameters": {"type": "object"}}}]
RESOURCES = {"pager": {"service": ["checkout"]}, "teamchat": {"channel": []}}


@tool
def list_resources(integration, kind):
    return RESOURCES[integration].get(kind, [])


def build(wish):
    client = openai.OpenAI()
    messages = [{"role": "user", "content": wish}]
    for _ in range(8):
        reply = client.chat.completions.create(model="canvas-builder", messages=messages, tools=TOOLS)
        message = reply.choices[0].message
        if not message.tool_calls:
            return message.content
        messages.append(message.to_dict())
        for call in message.tool_calls:
            found = list_resources(**json.loads(call.function.arguments))
            messages.append({"role": "tool", "tool_call_id": call.id, "content": json.dumps(found)})
    raise RuntimeError("no workflow after 8 requests")


with amid_chores():
    print(build("When checkout pages someone, post about it in the team's chat."))
