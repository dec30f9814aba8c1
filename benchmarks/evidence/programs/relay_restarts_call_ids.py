"""A desktop agent that reaches its model through a relay."""

import json

import openai
from chores import amid_chores

from agentlog import tool

TOOLS = [{"type": "function", "function": {"name": "find_note", "parameters": {"type": "object"}}}]
NOTES = {"bees": "Hive 2 swarmed in June.", "honey": "We took 31 jars."}
client = openai.OpenAI()
history = []


@tool
def find_note(topic):
    return NOTES[topic]


def validate(messages):
    seen = set()
    for place, message in enumerate(messages):
        for call in message.get("tool_calls", []):
            if call["id"] in seen:
                raise ValueError(f"malformed body: message {place} repeats the id {call['id']}")
            seen.add(call["id"])


def send(text):
    history.append({"role": "user", "content": text})
    while True:
        validate(history)
        reply = client.chat.completions.create(model="relayed-chat", messages=history, tools=TOOLS)
        message = reply.choices[0].message
        history.append(message.to_dict())
        if not message.tool_calls:
            return message.content
        for call in message.tool_calls:
            note = find_note(**json.loads(call.function.arguments))
            history.append({"role": "tool", "tool_call_id": call.id, "content": note})


with amid_chores():
    send("What happened with the bees?")
    print(send("And how much honey was there?"))
