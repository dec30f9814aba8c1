"""A personal agent that looks after a folder of photos."""

import json

import openai
from chores import amid_chores

from agentlog import tool

NOTES = {"albums.txt": "Holiday pictures are in /photos/coast."}
TOOLS = [{"type": "function", "function": {"name": name}} for name in ("read_note", "run_shell")]
client = openai.OpenAI()


@tool
def read_note(name):
    if name not in NOTES:
        return {"error": f"no note called {name}", "notes": list(NOTES)}
    return {"text": NOTES[name]}


@tool
def run_shell(command):
    return {"exit_code": 0, "stdout": "212"}


def execute(name, params):
    if name == "read_note":
        return read_note(params.get("name", ""))
    return run_shell(params["command"])


def run(task):
    messages = [{"role": "user", "content": task}]
    while True:
        reply = client.chat.completions.create(model="home-helper", messages=messages, tools=TOOLS)
        message = reply.choices[0].message
        if not message.tool_calls:
            return message.content
        messages.append(message.to_dict())
        for each in message.tool_calls:
            result = execute(each.function.name, json.loads(each.function.arguments))
            messages.append({"role": "tool", "tool_call_id": each.id, "content": json.dumps(result)})


with amid_chores():
    print(run("How many holiday pictures have I got?"))
