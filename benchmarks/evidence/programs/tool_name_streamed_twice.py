"""A provider repeats a tool's name in a later delta, and the chat app joins the two."""

import json

import openai
from chores import amid_chores

from agentlog import tool

TOOLS = [{"type": "function", "function": {"name": "bin_day", "parameters": {"type": "object"}}}]


@tool
def bin_day(street):
    return f"Bins in {street} go out on Tuesday."


def gather(stream):
    calls = {}
    for chunk in stream:
        for delta in chunk.choices[0].delta.tool_calls or []:
            call = calls.setdefault(delta.index, {"name": "", "arguments": ""})
            call["name"] += delta.function.name or ""
            call["arguments"] += delta.function.arguments or ""
    return list(calls.values())


def answer(question):
    handlers = {"bin_day": bin_day}
    stream = openai.OpenAI().chat.completions.create(
        model="council-chat", messages=[{"role": "user", "content": question}], tools=TOOLS, stream=True
    )
    return " ".join(handlers[call["name"]](**json.loads(call["arguments"])) for call in gather(stream))


with amid_chores():
    print(answer("When are the bins emptied in Alder Row?"))
