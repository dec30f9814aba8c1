"""A stream's first chunk has two pieces of one call, which are kept apart, so its arguments lack a start."""

import json

import openai
from chores import amid_chores

from agentlog import tool

TOOLS = [{"type": "function", "function": {"name": "count_matches", "parameters": {"type": "object"}}}]


@tool
def count_matches(pattern, folder):
    return {("retry_after", "gateway"): 6}[pattern, folder]


def collect(stream):
    calls = None
    for chunk in stream:
        pieces = chunk.choices[0].delta.tool_calls or []
        if calls is None:
            calls = [{"name": each.function.name, "arguments": each.function.arguments} for each in pieces]
            continue
        for piece in pieces:
            calls[piece.index]["arguments"] += piece.function.arguments
    return calls


def run(task):
    stream = openai.OpenAI().chat.completions.create(
        model="drafting-coder", messages=[{"role": "user", "content": task}], tools=TOOLS, stream=True
    )
    first = collect(stream)[0]
    return count_matches(**json.loads(first["arguments"]))


with amid_chores():
    print(run("How often does the gateway read its retry header?"))
