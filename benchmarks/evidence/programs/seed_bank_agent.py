"""A seed bank's agent, whose loop keeps one message format for every provider."""

import json

import anthropic
from chores import amid_chores

from agentlog import tool

TOOLS = [{"name": "count_packets", "input_schema": {"type": "object"}}]
client = anthropic.Anthropic()


@tool
def count_packets(variety):
    return {"variety": variety, "packets": 37}


def for_provider(message):
    if message["role"] == "tool":
        result = {"type": "tool_result", "tool_use_id": message["id"], "content": message["content"]}
        return {"role": "user", "content": [result]}
    if "calls" in message:
        uses = [
            {"type": "tool_use", "id": each["id"], "name": each["name"], "input": each["arguments"]}
            for each in message["calls"]
        ]
        return {"role": "assistant", "content": uses}
    return message


def run(question):
    history = [{"role": "user", "content": question}]
    while True:
        messages = [for_provider(message) for message in history]
        reply = client.messages.create(model="seed-clerk", max_tokens=300, messages=messages, tools=TOOLS)
        uses = [block for block in reply.content if block.type == "tool_use"]
        if not uses:
            return reply.content[0].text
        calls = [{"id": use.id, "name": use.name, "arguments": json.dumps(use.input)} for use in uses]
        history.append({"role": "assistant", "calls": calls})
        for use in uses:
            history.append({"role": "tool", "id": use.id, "content": json.dumps(count_packets(**use.input))})


with amid_chores():
    print(run("How many packets of borlotti beans are left?"))
