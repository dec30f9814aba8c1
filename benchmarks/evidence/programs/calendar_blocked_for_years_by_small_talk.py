"""A salon's booking assistant chats with a visitor. Afterwards the owner looks for a free day."""

import json

import openai
from chores import chores

from agentlog import tool

TOOLS = [{"type": "function", "function": {"name": "add_event", "parameters": {"type": "object"}}}]
events = [{"title": "Colour course", "start": "2031-06-09", "end": "2031-06-10"}]


@tool
def add_event(title, start, end):
    events.append({"title": title, "start": start, "end": end})
    return {"saved": True}


@tool
def free_days(days):
    return [day for day in days if not any(event["start"] <= day <= event["end"] for event in events)]


def chat(text):
    client = openai.OpenAI()
    messages = [{"role": "user", "content": text}]
    while True:
        reply = client.chat.completions.create(model="salon-8b", messages=messages, tools=TOOLS)
        message = reply.choices[0].message
        if not message.tool_calls:
            return message.content
        messages.append(message.to_dict())
        for call in message.tool_calls:
            result = add_event(**json.loads(call.function.arguments))
            messages.append({"role": "tool", "tool_call_id": call.id, "content": json.dumps(result)})


chores()
chat("Hello, what sort of things can you do?")
chores()
print(", ".join(free_days(["2031-06-10", "2031-06-11", "2031-06-12"])) or "Every day is booked.")
