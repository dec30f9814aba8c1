"""A wrapper hands on the empty body of a 404 as its result, and the agent asks again until its limit."""

import json

import openai
from chores import amid_chores

from agentlog import tool

TOOLS = [{"type": "function", "function": {"name": "wiki_api", "parameters": {"type": "object"}}}]


@tool
def http_get(url):
    if url.endswith("/v2/pages"):
        return {"status": 200, "body": '["Onboarding", "Holidays"]'}
    return {"status": 404, "body": ""}


@tool
def wiki_api(route):
    return http_get(f"https://wiki.example/{route}")["body"]


def run(task, limit=8):
    client = openai.OpenAI()
    messages = [{"role": "user", "content": task}]
    for _ in range(limit):
        reply = client.chat.completions.create(model="wiki-helper", messages=messages, tools=TOOLS)
        message = reply.choices[0].message
        if not message.tool_calls:
            return message.content
        messages.append(message.to_dict())
        for call in message.tool_calls:
            result = wiki_api(**json.loads(call.function.arguments))
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
    raise RuntimeError(f"no answer after {limit} rounds of tools")


with amid_chores():
    print(run("Which pages does our wiki have?"))
