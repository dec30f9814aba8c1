"""The model calls a tool with a parameter that it does not have."""

import json

import openai
from chores import chores

from agentlog import tool

SCHEMA = {"type": "object", "properties": {"order_id": {"type": "string"}}, "required": ["order_id"]}
OFFERED = [{"type": "function", "function": {"name": "track_order", "parameters": SCHEMA}}]


@tool
def track_order(order_id):
    return f"{order_id} is in Ghent"


def plan(question):
    messages = [{"role": "user", "content": question}]
    reply = openai.OpenAI().chat.completions.create(model="support", messages=messages, tools=OFFERED)
    return reply.choices[0].message.tool_calls


def carry_out(calls):
    handlers = {"track_order": track_order}
    for call in calls:
        print(handlers[call.function.name](**json.loads(call.function.arguments)))


chores()
pending = plan("Where is my parcel W-5531?")
chores()
carry_out(pending)
