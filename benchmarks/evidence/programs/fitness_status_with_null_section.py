"""A coaching assistant answers from a sports watch service."""

import json

import openai
from chores import amid_chores

from agentlog import tool

TOOLS = [{"type": "function", "function": {"name": "training_status", "parameters": {"type": "object"}}}]


@tool
def watch_metrics(day):
    return {"day": day, "aerobic": {"vo2max": 47.3}, "load": {"phase": "building"}, "heatAdaptation": None}


@tool
def training_status(day):
    metrics = watch_metrics(day)
    return {
        "vo2max": metrics.get("aerobic", {}).get("vo2max"),
        "phase": metrics.get("load", {}).get("phase"),
        "heat": metrics.get("heatAdaptation", {}).get("percent"),
    }


def coach(question):
    client = openai.OpenAI()
    messages = [{"role": "user", "content": question}]
    while True:
        reply = client.chat.completions.create(model="ride-coach", messages=messages, tools=TOOLS)
        message = reply.choices[0].message
        if not message.tool_calls:
            return message.content
        messages.append(message.to_dict())
        for call in message.tool_calls:
            result = training_status(**json.loads(call.function.arguments))
            messages.append({"role": "tool", "tool_call_id": call.id, "content": json.dumps(result)})


with amid_chores():
    print(coach("How was my training going on 9 May 2031?"))
