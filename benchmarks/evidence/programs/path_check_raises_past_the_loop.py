"""File tools report a missing file to the model, but the check of a malformed path raises past the loop."""

import json

import openai
from chores import amid_chores

from agentlog import tool

NOTES = {"/rota/may.txt": "Gate: Saturday team"}
TOOLS = [{"type": "function", "function": {"name": "read_note", "parameters": {"type": "object"}}}]


def checked(path):
    if not path.startswith("/"):
        raise ValueError(f"a note's path must start at the root: {path}")
    return path


@tool
def read_note(path):
    return NOTES.get(checked(path), f"Error: nothing is stored at {path}")


def main():
    client = openai.OpenAI()
    messages = [{"role": "user", "content": "Who is on the allotment gate in May?"}]
    while True:
        reply = client.chat.completions.create(model="rota-keeper", messages=messages, tools=TOOLS)
        message = reply.choices[0].message
        if not message.tool_calls:
            return message.content
        messages.append(message)
        for call in message.tool_calls:
            result = read_note(**json.loads(call.function.arguments))
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result})


with amid_chores():
    print(main())
