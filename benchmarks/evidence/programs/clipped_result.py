"""Nothing raises: a tool's result is clipped on its way to the model, which then misses the last line."""

import json

import openai
from chores import chores

from agentlog import tool


@tool
def read_policy(name):
    return "Staff may book economy fares. " * 12 + "Flights over nine hours may be business class."


def answer(question):
    create = openai.OpenAI().chat.completions.create
    messages = [{"role": "user", "content": question}]
    while (message := create(model="helpdesk", messages=messages).choices[0].message).tool_calls:
        [call] = message.tool_calls
        text = read_policy(**json.loads(call.function.arguments))
        messages += [message, {"role": "tool", "tool_call_id": call.id, "content": text[:200]}]
    return message.content


chores()
print(answer("Can I fly business to Sydney?"))
chores()
