"""A model means to read on in a long file but never passes the offset, and gets the first lines each time."""

import json

import openai
from chores import amid_chores

from agentlog import tool

SCHEMA = {"type": "object", "properties": {"path": {"type": "string"}, "offset": {"type": "integer"}}}
TOOLS = [{"type": "function", "function": {"name": "read_lines", "parameters": SCHEMA}}]
FILES = {"routes.py": [*(f"add_route({number})" for number in range(29)), "FALLBACK = 'home'"]}


@tool
def read_lines(path, offset=0, limit=20):
    lines = FILES[path][offset : offset + limit]
    return "\n".join([f"[lines {offset + 1}-{offset + len(lines)} of {len(FILES[path])}]", *lines])


def run(question):
    client = openai.OpenAI()
    messages = [{"role": "user", "content": question}]
    for _ in range(7):
        reply = client.chat.completions.create(model="local-coder", messages=messages, tools=TOOLS)
        message = reply.choices[0].message
        if not message.tool_calls:
            return message.content
        messages.append(message.to_dict())
        for call in message.tool_calls:
            text = read_lines(**json.loads(call.function.arguments))
            messages.append({"role": "tool", "tool_call_id": call.id, "content": text})
    raise RuntimeError("still reading after 7 turns")


with amid_chores():
    print(run("What is the fallback in routes.py?"))
