"""An assistant that keeps a calendar through a tool server."""

import anthropic
from chores import chores

from agentlog import tool

NOW = "2031-05-06T08:12"
EVENT = {"type": "object", "properties": {"subject": {"type": "string"}, "end": {"type": "string"}}}
TOOLS = [{"name": "create_event", "input_schema": EVENT}]
calendar = []


@tool
def create_event(**fields):
    body = {name: value for name, value in fields.items() if name in EVENT["properties"]}
    calendar.append({"start": NOW, **body})
    return f"created EV-{700 + len(calendar)}"


@tool
def agenda():
    return list(calendar)


def book(wish):
    messages = [{"role": "user", "content": wish}]
    client = anthropic.Anthropic()
    reply = client.messages.create(model="diary-keeper", max_tokens=300, messages=messages, tools=TOOLS)
    return [create_event(**block.input) for block in reply.content if block.type == "tool_use"]


chores()
book("Put the boiler service in for 9 May, from two to three.")
chores()
for event in agenda():
    print(event["subject"], "starts at", event["start"])
