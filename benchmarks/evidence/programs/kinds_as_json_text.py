"""Nothing raises: a model writes a list argument as JSON text, which is taken for one unknown kind."""

import json

import openai
from chores import amid_chores

from agentlog import tool

SCHEMA = {"type": "object", "properties": {"kinds": {"type": "array", "items": {"type": "string"}}}}
TOOLS = [{"type": "function", "function": {"name": "search_catalogue", "parameters": SCHEMA}}]
CATALOGUE = {"churn_rate": "metric", "churned_accounts": "table", "signups": "table"}


@tool
def search_catalogue(word, kinds):
    wanted = [kinds] if isinstance(kinds, str) else kinds
    return [name for name, kind in CATALOGUE.items() if word in name and kind in wanted]


def run(question):
    client = openai.OpenAI()
    messages = [{"role": "user", "content": question}]
    while True:
        reply = client.chat.completions.create(model="data-guide", messages=messages, tools=TOOLS)
        message = reply.choices[0].message
        if not message.tool_calls:
            return message.content
        messages.append(message.to_dict())
        for call in message.tool_calls:
            found = search_catalogue(**json.loads(call.function.arguments))
            messages.append({"role": "tool", "tool_call_id": call.id, "content": json.dumps(found)})


with amid_chores():
    print(run("Is there a metric for churn?"))
