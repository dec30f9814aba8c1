"""A newer model uses a desktop action that the harness has no handler for."""

import anthropic
from chores import amid_chores

from agentlog import tool

TOOLS = [{"name": "computer", "input_schema": {"type": "object"}}]


@tool
def screenshot():
    return "A dialog. Its field at (412, 236) holds Untitled."


@tool
def left_click(coordinate):
    return f"clicked at {coordinate}"


@tool
def type_text(text):
    return f"typed {text}"


ACTIONS = {"screenshot": screenshot, "left_click": left_click, "type": type_text}


def perform(action, **details):
    return ACTIONS[action](**details)


def run(task):
    client = anthropic.Anthropic()
    messages = [{"role": "user", "content": task}]
    while True:
        reply = client.messages.create(model="desktop-agent", max_tokens=500, messages=messages, tools=TOOLS)
        last = reply.content[-1]
        if last.type != "tool_use":
            return last.text
        result = {"type": "tool_result", "tool_use_id": last.id, "content": perform(**last.input)}
        messages += [{"role": "assistant", "content": reply.content}, {"role": "user", "content": [result]}]


with amid_chores():
    print(run("Rename the sheet to Budget."))
