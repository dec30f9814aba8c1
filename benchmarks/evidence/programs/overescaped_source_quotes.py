"""A model escapes the quotes of a source file twice, blames the build's error on indents, and gives up."""

import json
from pathlib import Path

import openai
from chores import amid_chores

from agentlog import tool

TOOLS = [
    {"type": "function", "function": {"name": name, "parameters": {"type": "object"}}}
    for name in ("write_source", "build")
]


@tool
def write_source(path, content):
    Path(path).write_text(content)
    return f"Wrote {len(content)} characters."


@tool
def build(path):
    try:
        compile(Path(path).read_text(), path, "exec")
    except SyntaxError as error:
        return f"{path}:{error.lineno}: {error.msg}"
    return "Built."


def run(task):
    client = openai.OpenAI()
    handlers = {"write_source": write_source, "build": build}
    messages = [{"role": "user", "content": task}]
    outcome = None
    while True:
        reply = client.chat.completions.create(model="shell-author", messages=messages, tools=TOOLS)
        message = reply.choices[0].message
        if not message.tool_calls:
            break
        messages.append(message.to_dict())
        for call in message.tool_calls:
            outcome = handlers[call.function.name](**json.loads(call.function.arguments))
            messages.append({"role": "tool", "tool_call_id": call.id, "content": outcome})
    if outcome != "Built.":
        raise RuntimeError("the agent stopped before the build passed")
    return outcome


with amid_chores():
    print(run("Write banner.py, which greets the user of our shell, and build it."))
