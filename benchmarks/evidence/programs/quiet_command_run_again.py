"""An operations agent that works on a remote machine."""

import json

import openai
from chores import amid_chores

from agentlog import tool

TOOLS = [{"type": "function", "function": {"name": "remote_shell", "parameters": {"type": "object"}}}]


def remote_session(command):
    is_known = command.split()[0] in ("mkdir", "touch", "chmod")
    return (0, "") if is_known else (127, "command not found")


@tool
def remote_shell(command):
    status, output = remote_session(command)
    if status:
        raise OSError(f"exit status {status}")
    return output


def operate(task, limit=6):
    client = openai.OpenAI()
    messages = [{"role": "user", "content": task}]
    for _ in range(limit):
        reply = client.chat.completions.create(model="ops-runner", messages=messages, tools=TOOLS)
        message = reply.choices[0].message
        if not message.tool_calls:
            return message.content
        messages.append(message.to_dict())
        for call in message.tool_calls:
            output = remote_shell(**json.loads(call.function.arguments))
            messages.append({"role": "tool", "tool_call_id": call.id, "content": output})
    raise RuntimeError(f"task unfinished after {limit} rounds")


with amid_chores():
    print(operate("Make a folder for the tide tables under /srv."))
