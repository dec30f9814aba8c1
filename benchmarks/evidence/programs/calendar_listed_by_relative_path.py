"""One tool lists calendars by relative path, while the other finds events only under a full address."""

import json

import anthropic
from chores import amid_chores

from agentlog import tool

BASE = "https://cloud.example"
EVENTS = {f"{BASE}/dav/calendars/choir/main/": [{"day": "2031-06-12", "title": "Dress rehearsal"}]}


@tool
def list_calendars():
    return [{"name": "Choir", "url": url.removeprefix(BASE)} for url in EVENTS]


@tool
def list_events(calendar_url, day):
    return [event for event in EVENTS.get(calendar_url, []) if event["day"] == day]


def assist(question):
    handlers = {"list_calendars": list_calendars, "list_events": list_events}
    tools = [{"name": name, "input_schema": {"type": "object"}} for name in handlers]
    client = anthropic.Anthropic()
    messages = [{"role": "user", "content": question}]
    while True:
        reply = client.messages.create(model="diary-aide", max_tokens=300, messages=messages, tools=tools)
        use = reply.content[-1]
        if use.type != "tool_use":
            return use.text
        found = json.dumps(handlers[use.name](**use.input))
        result = {"type": "tool_result", "tool_use_id": use.id, "content": found}
        messages += [{"role": "assistant", "content": reply.content}, {"role": "user", "content": [result]}]


with amid_chores():
    print(assist("What has the choir got on 12 June 2031?"))
