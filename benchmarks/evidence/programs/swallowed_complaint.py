"""A harness answers every failed call with the same few words, so the model never learns what to correct."""

import json

import openai
from chores import chores

from agentlog import tool

TOOLS = [{"type": "function", "function": {"name": "file_expense", "description": "Takes euros, category"}}]


@tool
def file_expense(euros, category):
    if category not in ("ground_transport", "lodging", "meals"):
        raise ValueError("category must be one of ground_transport, lodging, meals")
    return "filed"


def run_tool(call):
    try:
        return file_expense(**json.loads(call.function.arguments))
    except ValueError:
        return "Tool failed, try again."


def run_agent(task):
    create = openai.OpenAI().chat.completions.create
    messages = [{"role": "user", "content": task}]
    for _ in range(6):
        message = create(model="expense-agent", messages=messages, tools=TOOLS).choices[0].message
        if not message.tool_calls:
            return message.content
        messages.append(message)
        for call in message.tool_calls:
            messages.append({"role": "tool", "tool_call_id": call.id, "content": run_tool(call)})
        chores(40)
    raise RuntimeError("the agent used all 6 turns")


chores()
print(run_agent("File my cab from the airport, 38 euros."))
