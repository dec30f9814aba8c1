"""A household assistant sets a reminder, and is asked about it later."""

import json

import anthropic
from chores import chores

from agentlog import tool

TOOLS = [{"name": name, "input_schema": {"type": "object"}} for name in ("set_reminder", "pending_reminders")]
pending, messages = {}, []


@tool
def set_reminder(label, minutes):
    pending[label] = minutes
    return {"scheduled": label}


@tool
def pending_reminders():
    return list(pending)


@tool
def ring_due(elapsed):
    return {"rang": [label for label in list(pending) if pending[label] <= elapsed and pending.pop(label)]}


def chat(text):
    client = anthropic.Anthropic()
    messages.append({"role": "user", "content": text})
    while True:
        reply = client.messages.create(model="home-minder", max_tokens=300, messages=messages, tools=TOOLS)
        messages.append({"role": "assistant", "content": reply.content})
        use = reply.content[-1]
        if use.type != "tool_use":
            return use.text
        found = {"set_reminder": set_reminder, "pending_reminders": pending_reminders}[use.name](**use.input)
        result = {"type": "tool_result", "tool_use_id": use.id, "content": json.dumps(found)}
        messages.append({"role": "user", "content": [result]})


chores()
chat("Remind me in 45 minutes to shape the dough.")
ring_due(60)
answer = chat("Did the dough reminder go off?")
chores()
print(answer)
