"""An office assistant works on an attached document through its tools."""

import json

import openai
from chores import amid_chores

from agentlog import tool

LEASE = "Le loyer est de 840 euros. Le préavis est de trois mois. Les animaux sont interdits."
ABOUT = {"condense": "Process a whole attachment as instructed.", "read_attachment": "Get its raw text."}
TOOLS = [{"type": "function", "function": {"name": name, "description": ABOUT[name]}} for name in ABOUT]
client = openai.OpenAI()


@tool
def read_attachment():
    return LEASE


@tool
def condense(instruction):
    messages = [{"role": "user", "content": f"Sum this up in one line. {instruction}\n{LEASE}"}]
    return client.chat.completions.create(model="digester", messages=messages).choices[0].message.content


def assist(request):
    messages = [{"role": "user", "content": request}]
    while True:
        reply = client.chat.completions.create(model="office-aide", messages=messages, tools=TOOLS)
        message = reply.choices[0].message
        if not message.tool_calls:
            return message.content
        messages.append(message.to_dict())
        for call in message.tool_calls:
            run = {"condense": condense, "read_attachment": read_attachment}[call.function.name]
            result = run(**json.loads(call.function.arguments))
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result})


with amid_chores():
    print(assist("Translate the attached lease into English."))
