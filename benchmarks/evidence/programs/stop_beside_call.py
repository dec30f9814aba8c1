"""Nothing raises: a gateway says "stop" on a reply that calls a tool, and the loop ends there."""

import json

import openai
from chores import amid_chores

from agentlog import tool

TOOLS = [{"type": "function", "function": {"name": "count_todos", "parameters": {"type": "object"}}}]


@tool
def count_todos(folder):
    return f"17 in {folder}"


def run(task):
    client = openai.OpenAI()
    messages = [{"role": "user", "content": task}]
    while True:
        choice = client.chat.completions.create(
            model="gateway-coder", messages=messages, tools=TOOLS
        ).choices[0]
        messages.append(choice.message.to_dict())
        for call in choice.message.tool_calls or []:
            result = count_todos(**json.loads(call.function.arguments))
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
        if choice.finish_reason != "tool_calls":
            return choice.message.content


with amid_chores():
    print(run("How many TODO notes are left in billing?"))
