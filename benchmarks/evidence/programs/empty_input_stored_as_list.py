"""A chat's store writes an empty object as an empty list, so a call with no arguments spoils the history."""

import json

import anthropic
from chores import chores

from agentlog import tool

TOOLS = [{"name": "latest_ride", "input_schema": {"type": "object"}}]
client = anthropic.Anthropic()
rows = {}


def packed(value):
    if isinstance(value, dict):
        if list(value) == list(range(len(value))):
            return [packed(item) for item in value.values()]
        return {key: packed(item) for key, item in value.items()}
    return [packed(item) for item in value] if isinstance(value, list) else value


@tool
def save_chat(chat, messages):
    rows[chat] = json.dumps(packed(messages))


@tool
def load_chat(chat):
    return json.loads(rows.get(chat, "[]"))


@tool
def latest_ride():
    return "62 km on Sunday"


def answer(chat, question):
    messages = [*load_chat(chat), {"role": "user", "content": question}]
    while True:
        reply = client.messages.create(model="cycling-coach", max_tokens=300, messages=messages, tools=TOOLS)
        messages.append({"role": "assistant", "content": [block.to_dict() for block in reply.content]})
        if reply.stop_reason != "tool_use":
            save_chat(chat, messages)
            return reply.content[0].text
        result = {"type": "tool_result", "tool_use_id": reply.content[-1].id, "content": latest_ride()}
        messages.append({"role": "user", "content": [result]})


def main():
    chores()
    answer("maren", "How far did I last ride?")
    chores()
    print(answer("maren", "Should I rest today?"))


main()
