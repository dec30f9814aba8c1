"""An operations agent has some tools loaded, and a bridge for those that are kept out of its list."""

import json

import anthropic
from chores import amid_chores

from agentlog import tool

TOOLS = [{"name": name, "input_schema": {"type": "object"}} for name in ("rack_power", "call_hidden_tool")]
HIDDEN = {"order_cables": lambda: "ordered"}


@tool
def rack_power(rack):
    return {"kilowatts": 6.4}


@tool
def call_hidden_tool(target, arguments):
    if target not in HIDDEN:
        return {"error": f"{target} is not hidden, so use it by its own name"}
    return {"output": HIDDEN[target](**arguments)}


def operate(task):
    client = anthropic.Anthropic()
    messages, failures = [{"role": "user", "content": task}], 0
    while failures < 4:
        reply = client.messages.create(model="rack-warden", max_tokens=300, messages=messages, tools=TOOLS)
        use = reply.content[-1]
        if use.type != "tool_use":
            return use.text
        output = {"rack_power": rack_power, "call_hidden_tool": call_hidden_tool}[use.name](**use.input)
        failures = failures + 1 if "error" in output else 0
        result = {"type": "tool_result", "tool_use_id": use.id, "content": json.dumps(output)}
        messages += [{"role": "assistant", "content": reply.content}, {"role": "user", "content": [result]}]
    raise RuntimeError("halted after 4 failures of one tool in a row")


with amid_chores():
    print(operate("How much power is rack R12 drawing?"))
