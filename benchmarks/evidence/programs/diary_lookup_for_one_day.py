"""A mail and calendar assistant is asked what is on for a day."""

import json
import re

import openai
from chores import amid_chores

from agentlog import tool

SCHEMA = {"type": "object", "properties": {"start": {"type": "string"}, "end": {"type": "string"}}}
TOOLS = [{"type": "function", "function": {"name": "list_events", "parameters": SCHEMA}}]
STAMP = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(Z|[+-]\d\d:\d\d)")


def calendar_service(query):
    if not all(STAMP.fullmatch(bound) for bound in query.values()):
        raise RuntimeError("the calendar service answered 400 Bad Request")
    return [{"title": "Piano tuner", "at": "2031-06-17T10:00:00Z"}]


@tool
def list_events(start, end):
    return calendar_service({"timeMin": start, "timeMax": end})


def assist(question):
    client = openai.OpenAI()
    messages = [{"role": "user", "content": question}]
    while True:
        reply = client.chat.completions.create(model="diary-keeper", messages=messages, tools=TOOLS)
        message = reply.choices[0].message
        if not message.tool_calls:
            return message.content
        messages.append(message.to_dict())
        for call in message.tool_calls:
            events = list_events(**json.loads(call.function.arguments))
            messages.append({"role": "tool", "tool_call_id": call.id, "content": json.dumps(events)})


with amid_chores():
    print(assist("What have I got on 17 June 2031?"))
