"""A smart speaker passes a command to a local model, and reads the reply aloud."""

import json

import openai
from chores import amid_chores

from agentlog import tool

TOOLS = [{"type": "function", "function": {"name": "set_power", "parameters": {"type": "object"}}}]
devices = {"porch_lantern": "off"}


@tool
def set_power(device, state):
    devices[device] = state
    return "done"


@tool
def speak(text):
    return {"seconds": len(text) // 14}


def obey(command):
    client = openai.OpenAI()
    messages = [{"role": "user", "content": command}]
    while True:
        reply = client.chat.completions.create(model="hearth-7b", messages=messages, tools=TOOLS)
        message = reply.choices[0].message
        if not message.tool_calls:
            return speak(message.content)
        messages.append(message.to_dict())
        for call in message.tool_calls:
            result = set_power(**json.loads(call.function.arguments))
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result})


with amid_chores():
    obey("Light the porch lantern.")
    print(f"The lantern is {devices['porch_lantern']}.")
