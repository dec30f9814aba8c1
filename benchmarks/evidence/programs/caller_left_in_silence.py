"""A pharmacy's phone agent speaks again only when a tool has given it something to say."""

import json

import openai
from chores import amid_chores

from agentlog import tool

BRIEF = "You answer a pharmacy's phone. Use opening_hours for times and refill_status for prescriptions."


@tool
def opening_hours(day):
    return "08:30 to 18:00"


REGISTERED = {"opening_hours": opening_hours}
TOOLS = [{"type": "function", "function": {"name": name}} for name in REGISTERED]


def take_turn(heard):
    client = openai.OpenAI()
    messages = [{"role": "system", "content": BRIEF}, {"role": "user", "content": heard}]
    while True:
        reply = client.chat.completions.create(model="counter-voice", messages=messages, tools=TOOLS)
        message, outputs = reply.choices[0].message, []
        for call in message.tool_calls or []:
            if call.function.name not in REGISTERED:
                continue
            result = REGISTERED[call.function.name](**json.loads(call.function.arguments))
            outputs.append({"role": "tool", "tool_call_id": call.id, "content": result})
        if not outputs:
            return message.content
        messages += [message.to_dict(), *outputs]


with amid_chores():
    spoken = take_turn("Is prescription RX-6604 ready?")
    print(spoken or "The caller heard nothing.")
