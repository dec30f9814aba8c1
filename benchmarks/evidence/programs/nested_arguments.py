"""The model writes an object argument as a string of JSON, and the tool takes it for a dict."""

import json

import openai
from chores import chores

from agentlog import tool

FLATS = [
    {"id": "FL-12", "city": "Graz", "rooms": 2},
    {"id": "FL-19", "city": "Graz", "rooms": 3},
    {"id": "FL-23", "city": "Linz", "rooms": 3},
]
PARAMETERS = {"type": "object", "properties": {"filters": {"type": "object"}, "limit": {"type": "integer"}}}
TOOLS = [{"type": "function", "function": {"name": "search_flats", "parameters": PARAMETERS}}]


@tool
def search_flats(filters, limit):
    wanted = filters.items()
    return [flat["id"] for flat in FLATS if wanted <= flat.items()][:limit]


def next_call(wish):
    messages = [{"role": "user", "content": wish}]
    reply = openai.OpenAI().chat.completions.create(model="letting-agent", messages=messages, tools=TOOLS)
    return reply.choices[0].message.tool_calls[0].function


chores()
function = next_call("I need three rooms in Graz.")
chores()
print(search_flats(**json.loads(function.arguments)))
