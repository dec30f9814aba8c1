"""Commands that the local matcher handles never enter the history, so the model acts on an older room."""

import json
import re

import openai
from chores import amid_chores

from agentlog import tool

TOOLS = [{"type": "function", "function": {"name": "set_light", "parameters": {"type": "object"}}}]
lights = {"pantry": False, "attic": False}
history = []


@tool
def set_light(room, on):
    lights[room] = on
    return f"The {room} light is {'on' if on else 'off'}."


@tool
def match_intent(line):
    found = re.fullmatch(r"Turn (on|off) the (\w+) light", line)
    return found and {"room": found[2], "on": found[1] == "on"}


def hear(line):
    if intent := match_intent(line):
        return set_light(**intent)
    history.append({"role": "user", "content": line})
    reply = openai.OpenAI().chat.completions.create(model="house-voice", messages=history, tools=TOOLS)
    message = reply.choices[0].message
    call = message.tool_calls[0]
    said = set_light(**json.loads(call.function.arguments))
    history.extend([message.to_dict(), {"role": "tool", "tool_call_id": call.id, "content": said}])
    return said


with amid_chores():
    hear("I cannot see a thing in the pantry")
    hear("Turn on the attic light")
    print(hear("Make it dark there again"))
