"""A provider signs each tool call, the loop rebuilds the call without that, and the next turn is refused."""

import json

import openai
from chores import amid_chores

from agentlog import tool

TOOLS = [{"type": "function", "function": {"name": "tide_times", "parameters": {"type": "object"}}}]


@tool
def tide_times(port):
    return f"High water in {port} is at 16:42."


def as_history(call):
    function = {"name": call.function.name, "arguments": call.function.arguments}
    return {"id": call.id, "type": "function", "function": function}


def run(question):
    client = openai.OpenAI()
    messages = [{"role": "user", "content": question}]
    while True:
        reply = client.chat.completions.create(model="harbour-pro", messages=messages, tools=TOOLS)
        calls = reply.choices[0].message.tool_calls
        if not calls:
            return reply.choices[0].message.content
        messages.append({"role": "assistant", "tool_calls": [as_history(call) for call in calls]})
        for call in calls:
            result = tide_times(**json.loads(call.function.arguments))
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result})


with amid_chores():
    print(run("When can I launch at Whitby?"))
