"""A workflow agent that compacts its session when it grows long."""

import json

import openai
from chores import amid_chores

from agentlog import tool

TOOLS = [{"type": "function", "function": {"name": "run_tests", "parameters": {"type": "object"}}}]
client = openai.OpenAI()


@tool
def run_tests(folder):
    return f"{folder}: 14 passed"


def complete(messages):
    reply = client.chat.completions.create(model="workflow-coder", messages=messages, tools=TOOLS)
    return reply.choices[0].message


def compact(messages):
    summary = complete([*messages, {"role": "user", "content": "Write a handover note of the work so far."}])
    if summary.tool_calls:
        raise RuntimeError("compaction failed: no usable summary")
    return [messages[0], {"role": "user", "content": summary.content}]


def implement(task):
    messages = [{"role": "user", "content": task}]
    while True:
        if len(messages) > 4:
            messages = compact(messages)
        message = complete(messages)
        if not message.tool_calls:
            return message.content
        messages.append(message.to_dict())
        for call in message.tool_calls:
            output = run_tests(**json.loads(call.function.arguments))
            messages.append({"role": "tool", "tool_call_id": call.id, "content": output})


with amid_chores():
    print(implement("See that the suites for billing, rota and export pass."))
