"""A server sends an empty string as the arguments of a tool that takes none."""

import json

import openai
from chores import amid_chores

from agentlog import tool


@tool
def restart(service):
    return f"{service} restarted"


@tool
def uptime():
    return "3 s"


def run(task):
    tools = {"restart": restart, "uptime": uptime}
    offered = [
        {"type": "function", "function": {"name": name, "parameters": {"type": "object"}}} for name in tools
    ]
    messages = [{"role": "user", "content": task}]
    while True:
        reply = openai.OpenAI().chat.completions.create(model="ops-agent", messages=messages, tools=offered)
        message = reply.choices[0].message
        if not message.tool_calls:
            return message.content
        messages.append(message.to_dict())
        for call in message.tool_calls:
            result = tools[call.function.name](**json.loads(call.function.arguments))
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result})


with amid_chores():
    print(run("Restart the mailer, and check that it is up."))
