"""A stockroom agent acts and then reports. Its tools are meant to get three attempts."""

import contextlib
import json

import openai
from chores import amid_chores

from agentlog import tool

TOOLS = [{"type": "function", "function": {"name": "order_stock", "parameters": {"type": "object"}}}]
supplier = {"busy_for": 1, "orders": []}


@tool
def order_stock(item, boxes):
    if supplier["busy_for"]:
        supplier["busy_for"] -= 1
        raise ConnectionError("the supplier's gateway is busy")
    supplier["orders"].append(item)
    return f"ordered {boxes} boxes"


def run_with_retries(call, memory, attempts=3):
    with contextlib.suppress(ConnectionError):
        result = order_stock(**json.loads(call.function.arguments))
        memory.append({"role": "user", "content": f"Tool output: {result}"})


def work(task):
    client = openai.OpenAI()
    memory = [{"role": "user", "content": task}]
    while True:
        reply = client.chat.completions.create(model="stock-keeper", messages=memory, tools=TOOLS)
        message = reply.choices[0].message
        if not message.tool_calls:
            return message.content
        for call in message.tool_calls:
            memory.append({"role": "assistant", "content": f"Calling {call.function.name}."})
            run_with_retries(call, memory)


with amid_chores():
    print(work("Order six boxes of nitrile gloves."), f"Orders placed: {len(supplier['orders'])}")
