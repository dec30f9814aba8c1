"""A stream holds two tool calls, and their pieces are joined with no regard for which call each is of."""

import json

import openai
from chores import chores

from agentlog import tool

PARAMETERS = {"type": "object", "properties": {"room": {"type": "string"}, "percent": {"type": "integer"}}}
TOOLS = [{"type": "function", "function": {"name": "dim_lights", "parameters": PARAMETERS}}]


@tool
def dim_lights(room, percent):
    return f"{room} at {percent}"


def requested_calls(wish):
    stream = openai.OpenAI().chat.completions.create(
        model="home-agent", messages=[{"role": "user", "content": wish}], tools=TOOLS, stream=True
    )
    calls = {}
    for chunk in stream:
        for choice in chunk.choices:
            for piece in choice.delta.tool_calls or []:
                calls[choice.index] = calls.get(choice.index, "") + (piece.function.arguments or "")
    return list(calls.values())


def main():
    chores()
    calls = requested_calls("Make it cosy downstairs.")
    chores()
    print([dim_lights(**json.loads(arguments)) for arguments in calls])


main()
