"""The loop passes on only a failed request's empty error field, never the body that says what to change."""

import json

import openai
from chores import amid_chores

from agentlog import tool

TOOLS = [{"type": "function", "function": {"name": "http_post", "parameters": {"type": "object"}}}]


@tool
def http_post(path, body):
    if "urgency" not in body:
        return {"ok": False, "status": 422, "error": None, "output": "field urgency is required"}
    return {"ok": True, "status": 201, "error": None, "output": "case HD-3308 opened"}


def for_model(result):
    if result["ok"]:
        return result["output"]
    return result["error"] or "The tool failed and gave no message."


def work(task):
    client = openai.OpenAI()
    messages = [{"role": "user", "content": task}]
    while True:
        reply = client.chat.completions.create(model="helpdesk-hand", messages=messages, tools=TOOLS)
        message = reply.choices[0].message
        if not message.tool_calls:
            return message.content
        messages.append(message.to_dict())
        for call in message.tool_calls:
            result = http_post(**json.loads(call.function.arguments))
            messages.append({"role": "tool", "tool_call_id": call.id, "content": for_model(result)})


with amid_chores():
    print(work("Open a case for the jammed franking machine."))
