"""A personal agent that edits shared documents."""

import json

import openai
from chores import amid_chores

from agentlog import tool

TOOLS = [{"type": "function", "function": {"name": "style_document", "parameters": {"type": "object"}}}]
BUDGET = 1500
client = openai.OpenAI()


@tool
def style_document(style):
    if style == "HEADING_1":
        return "styled"
    return f"error: unknown style {style}, use HEADING_1\n" + "  at docs.batchUpdate\n" * 70


def compact(messages):
    talk = "\n".join(each["content"] for each in messages if each["role"] != "tool" and each.get("content"))
    request = [{"role": "user", "content": f"Summarise this session.\n{talk}"}]
    reply = client.chat.completions.create(model="session-summariser", messages=request)
    return [{"role": "user", "content": reply.choices[0].message.content}]


def work(task):
    messages = [{"role": "user", "content": task}]
    for _ in range(4):
        reply = client.chat.completions.create(model="document-aide", messages=messages, tools=TOOLS)
        message = reply.choices[0].message
        if not message.tool_calls:
            return message.content
        messages.append(message.to_dict())
        for call in message.tool_calls:
            output = style_document(**json.loads(call.function.arguments))
            messages.append({"role": "tool", "tool_call_id": call.id, "content": output})
        if len(json.dumps(messages)) > BUDGET:
            messages = compact(messages)
    raise RuntimeError("no answer within 4 turns")


with amid_chores():
    print(work("Make the first line of the choir newsletter a heading."))
