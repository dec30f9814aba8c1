"""Nothing raises: two tool results are sent under each other's ids, and the model mixes them up."""

import json

import openai
from chores import chores

from agentlog import tool

STOCK = {"bolts": "1840 in stock", "washers": "sold out until June"}


@tool
def stock_of(part):
    return STOCK[part]


def main():
    create = openai.OpenAI().chat.completions.create
    messages = [{"role": "user", "content": "Do we have bolts and washers?"}]
    message = create(model="storekeeper", messages=messages).choices[0].message
    results = [stock_of(**json.loads(call.function.arguments)) for call in message.tool_calls]
    messages.append(message)
    for call in message.tool_calls:
        messages.append({"role": "tool", "tool_call_id": call.id, "content": results.pop()})
    print(create(model="storekeeper", messages=messages).choices[0].message.content)


chores()
main()
chores()
