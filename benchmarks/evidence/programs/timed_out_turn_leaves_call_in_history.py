"""A turn is given up when its tool times out, but the call stays in the history and spoils the next turn."""

import anthropic
from chores import amid_chores

from agentlog import tool

client = anthropic.Anthropic()
history = []


@tool
def silo_weight(silo):
    if silo == "east":
        raise TimeoutError("the load cell of the east silo gave no reading")
    return "41 tonnes"


def turn(text):
    history.append({"role": "user", "content": text})
    tools = [{"name": "silo_weight", "input_schema": {"type": "object"}}]
    while True:
        reply = client.messages.create(model="mill-foreman", max_tokens=300, messages=history, tools=tools)
        history.append({"role": "assistant", "content": reply.content})
        calls = [block for block in reply.content if block.type == "tool_use"]
        if not calls:
            return reply.content[0].text
        results = [
            {"type": "tool_result", "tool_use_id": call.id, "content": silo_weight(**call.input)}
            for call in calls
        ]
        history.append({"role": "user", "content": results})


with amid_chores():
    for text in ("How full is the west silo?", "And the east one?", "Never mind. Can we mill tomorrow?"):
        try:
            print(turn(text))
        except TimeoutError:
            print("That took too long.")
