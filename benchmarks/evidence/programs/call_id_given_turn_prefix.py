"""An editor assistant that reads the project's files."""

import itertools
import json

import openai
from chores import amid_chores

from agentlog import tool

TOOLS = [{"type": "function", "function": {"name": "view_file", "parameters": {"type": "object"}}}]
serial = itertools.count(4107)


@tool
def view_file(path):
    return {"deps.toml": 'requires = ["tidewater 2.3"]'}[path]


def for_history(call):
    return {**call.to_dict(), "id": f"{next(serial)}-{call.id}"}


def assist(question):
    client = openai.OpenAI()
    messages = [{"role": "user", "content": question}]
    while True:
        reply = client.chat.completions.create(model="breeze-coder", messages=messages, tools=TOOLS)
        message = reply.choices[0].message
        if not message.tool_calls:
            return message.content
        calls = [for_history(call) for call in message.tool_calls]
        messages.append({"role": "assistant", "tool_calls": calls})
        for call in calls:
            text = view_file(**json.loads(call["function"]["arguments"]))
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": text})


with amid_chores():
    print(assist("Which version of tidewater do we need?"))
