"""Nothing raises: a model answers in plain text, where only its reply tool reaches the person who asked."""

import anthropic
from chores import amid_chores

from agentlog import tool

TOOLS = [{"name": "send_to_channel", "input_schema": {"type": "object"}}]
SYSTEM = "People see only what you pass to send_to_channel."
client = anthropic.Anthropic()
messages = []
channel = []


@tool
def send_to_channel(text):
    channel.append(text)
    return "delivered"


def on_message(text):
    messages.append({"role": "user", "content": text})
    while True:
        reply = client.messages.create(
            model="channel-agent", max_tokens=300, system=SYSTEM, messages=messages, tools=TOOLS
        )
        messages.append({"role": "assistant", "content": reply.content})
        results = [
            {"type": "tool_result", "tool_use_id": block.id, "content": send_to_channel(**block.input)}
            for block in reply.content
            if block.type == "tool_use"
        ]
        if not results:
            return
        messages.append({"role": "user", "content": results})


with amid_chores():
    on_message("Is staging up?")
    on_message("When does its certificate run out?")
    print(channel)
