"""An assistant that loads tools on demand is asked what a server can do."""

import json

import anthropic
from chores import amid_chores

from agentlog import tool

TOOLS = [{"name": "look_up_tools", "input_schema": {"type": "object"}}]
DEFERRED = ["list_jobs", "pause_job", "show_quota", "start_restore", "cancel_restore"]


@tool
def connect_server(server):
    return [f"{server}.{name}" for name in DEFERRED]


@tool
def look_up_tools(query, most=3):
    return [name for name in catalogue if query in name][:most]


def chat(question):
    client = anthropic.Anthropic()
    messages = [{"role": "user", "content": question}]
    while True:
        reply = client.messages.create(model="ops-helper", max_tokens=400, messages=messages, tools=TOOLS)
        use = reply.content[-1]
        if use.type != "tool_use":
            return use.text
        found = json.dumps(look_up_tools(**use.input))
        result = {"type": "tool_result", "tool_use_id": use.id, "content": found}
        messages += [{"role": "assistant", "content": reply.content}, {"role": "user", "content": [result]}]


with amid_chores():
    catalogue = connect_server("strongbox")
    print(chat("Can the strongbox server still restore files?"))
