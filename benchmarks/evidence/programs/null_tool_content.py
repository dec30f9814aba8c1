"""A tool returns nothing, its None is sent as a message's content, and the provider refuses that."""

import json

import openai
from chores import amid_chores

from agentlog import tool


@tool
def opening_hours(branch):
    return {"Harrow": "9 to 5"}.get(branch)


def run(question):
    offered = [{"type": "function", "function": {"name": "opening_hours", "parameters": {"type": "object"}}}]
    messages = [{"role": "user", "content": question}]
    while True:
        reply = openai.OpenAI().chat.completions.create(model="branch-bot", messages=messages, tools=offered)
        message = reply.choices[0].message
        if not message.tool_calls:
            return message.content
        messages.append(message.to_dict())
        for call in message.tool_calls:
            content = opening_hours(**json.loads(call.function.arguments))
            messages.append({"role": "tool", "tool_call_id": call.id, "content": content})


with amid_chores():
    print(run("When are Harrow and Pinner open?"))
