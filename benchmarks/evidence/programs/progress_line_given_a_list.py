"""The progress line flattens a tool's query as text, and the model sends a list of queries."""

import anthropic
from chores import amid_chores

from agentlog import tool

SHELVES = {"hinge": "aisle 4", "wood glue": "aisle 9", "dowel": "aisle 2"}
SCHEMA = {"type": "object", "properties": {"query": {"type": "string"}}}


@tool
def shop_banner():
    raise ConnectionError("the offers feed is not answering")


@tool
def find_shelf(query):
    return SHELVES.get(query, "not stocked")


def show_progress(call):
    print(f"{call.name}: {call.input['query'].replace(chr(10), ' ')[:40]}")


def serve(text):
    client, messages = anthropic.Anthropic(), [{"role": "user", "content": text}]
    tools = [{"name": "find_shelf", "input_schema": SCHEMA}]
    while True:
        reply = client.messages.create(model="shop-kiosk", max_tokens=300, messages=messages, tools=tools)
        if reply.stop_reason != "tool_use":
            return reply.content[0].text
        results = []
        for call in reply.content:
            show_progress(call)
            results.append(
                {"type": "tool_result", "tool_use_id": call.id, "content": find_shelf(**call.input)}
            )
        messages += [{"role": "assistant", "content": reply.content}, {"role": "user", "content": results}]


with amid_chores():
    try:
        print(shop_banner())
    except ConnectionError:
        print("Welcome.")
    print(serve("Where are the hinges?"))
    print(serve("I need things to mend a chair."))
