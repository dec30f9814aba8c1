"""The overview of devices gives names but no ids, so the model guesses an id from a name."""

import json

import openai
from chores import amid_chores

from agentlog import tool

DEVICES = {
    "cover.zb_motor_04": {"name": "Studio Blind", "area": "Studio", "state": "open"},
    "light.porch": {"name": "Porch", "area": "Outside", "state": "off"},
}
SCHEMA = {"type": "object", "properties": {"entity_id": {"type": "string"}, "percent": {"type": "integer"}}}
TOOLS = [{"type": "function", "function": {"name": "lower_slowly", "parameters": SCHEMA}}]


@tool
def home_overview():
    return list(DEVICES.values())


@tool
def lower_slowly(entity_id, percent):
    if entity_id not in DEVICES:
        raise ValueError(f"unknown entity {entity_id}")
    return f"{DEVICES[entity_id]['name']} is going to {percent}%."


def assist(line):
    messages = [
        {"role": "system", "content": f"Devices: {json.dumps(home_overview())}"},
        {"role": "user", "content": line},
    ]
    reply = openai.OpenAI().chat.completions.create(model="hall-speaker", messages=messages, tools=TOOLS)
    return lower_slowly(**json.loads(reply.choices[0].message.tool_calls[0].function.arguments))


with amid_chores():
    print(assist("Bring the studio blind gently down to 30%."))
