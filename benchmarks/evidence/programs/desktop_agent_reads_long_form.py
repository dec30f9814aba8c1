"""A desktop agent works down a window to find a reference number."""

import anthropic
from chores import amid_chores

from agentlog import tool

TOOLS = [{"name": "scroll", "description": "Turn the mouse wheel.", "input_schema": {"type": "object"}}]
LINES = ["Claim form", "Region: [dropdown, focused]", "Notes", "Signature", "Reference: KQ-8841"]
window = {"top": 0, "dropdown": 0}


@tool
def send_input(event, times):
    window["top" if event == "wheel-down" else "dropdown"] += times
    return "sent"


@tool
def scroll(notches):
    send_input("arrow-down", notches)
    return " / ".join(LINES[window["top"] :][:2])


def operate(task):
    client = anthropic.Anthropic()
    messages = [{"role": "user", "content": task}]
    for _ in range(6):
        reply = client.messages.create(model="desk-pilot", max_tokens=300, messages=messages, tools=TOOLS)
        use = reply.content[-1]
        if use.type != "tool_use":
            return use.text
        result = {"type": "tool_result", "tool_use_id": use.id, "content": scroll(**use.input)}
        messages += [{"role": "assistant", "content": reply.content}, {"role": "user", "content": [result]}]
    raise RuntimeError("the desktop task used all 6 turns")


with amid_chores():
    print(operate("Read me the reference at the foot of the claim form."))
