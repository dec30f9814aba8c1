"""A terminal agent that uses prompt caching."""

import anthropic
from chores import amid_chores

from agentlog import tool

CACHED = {"cache_control": {"type": "ephemeral"}}
SYSTEM = [{"type": "text", "text": "You help to run a seed library.", **CACHED}]
TOOLS = [{"name": "packets_left", "input_schema": {"type": "object"}, **CACHED}]


@tool
def packets_left(variety):
    return f"{variety}: 58 packets"


def with_caching(messages, window=3):
    marked = [
        {**message, "content": [*message["content"][:-1], {**message["content"][-1], **CACHED}]}
        for message in messages[-window:]
    ]
    return [*messages[:-window], *marked]


def run(question):
    client = anthropic.Anthropic()
    messages = [{"role": "user", "content": [{"type": "text", "text": question}]}]
    while True:
        reply = client.messages.create(
            model="seed-clerk", max_tokens=300, system=SYSTEM, tools=TOOLS, messages=with_caching(messages)
        )
        uses = [block for block in reply.content if block.type == "tool_use"]
        if not uses:
            return reply.content[0].text
        results = [
            {"type": "tool_result", "tool_use_id": use.id, "content": packets_left(**use.input)}
            for use in uses
        ]
        messages.append({"role": "assistant", "content": [block.to_dict() for block in reply.content]})
        messages.append({"role": "user", "content": results})


with amid_chores():
    print(run("How many packets of borlotti are left?"))
