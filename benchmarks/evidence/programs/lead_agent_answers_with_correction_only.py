"""The lead agent holds its workers' right answers, checks one, and replies with that one alone."""

import json

import openai
from chores import amid_chores

from agentlog import tool

FILES = {"oven.cfg": "port=7101", "mixer.cfg": "port=7244", "scale.cfg": "port=7390", "till.cfg": "port=7452"}
client = openai.OpenAI()


@tool
def delegate(paths):
    text = "\n".join(f"{path}: {FILES[path]}" for path in paths)
    messages = [{"role": "user", "content": f"Give each file's port.\n{text}"}]
    return client.chat.completions.create(model="port-worker", messages=messages).choices[0].message.content


@tool
def view_file(path):
    return FILES[path]


def lead(task):
    handlers = {"delegate": delegate, "view_file": view_file}
    tools = [{"type": "function", "function": {"name": name}} for name in handlers]
    messages = [{"role": "user", "content": task}]
    while True:
        reply = client.chat.completions.create(model="port-lead", messages=messages, tools=tools)
        message = reply.choices[0].message
        if not message.tool_calls:
            return message.content
        messages.append(message.to_dict())
        for call in message.tool_calls:
            result = handlers[call.function.name](**json.loads(call.function.arguments))
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result})


with amid_chores():
    answer = lead(f"List the port of every file: {', '.join(FILES)}.")
    named = [path for path in FILES if path in answer]
    assert len(named) == len(FILES), f"the answer covers {len(named)} of {len(FILES)} files"
    print(answer)
