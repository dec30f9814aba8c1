"""A streamed tool call's arguments are overwritten by each piece, not joined."""

import json

import openai
from chores import chores

from agentlog import tool


@tool
def book_table(restaurant, guests):
    return f"{guests} at {restaurant}"


def arguments_for(wish):
    messages = [{"role": "user", "content": wish}]
    arguments = ""
    for chunk in openai.OpenAI().chat.completions.create(model="booker", messages=messages, stream=True):
        for call in (chunk.choices and chunk.choices[0].delta.tool_calls) or ():
            arguments = call.function.arguments
    return arguments


chores()
written = arguments_for("A table for six at the Golden Heron, please.")
chores()
print(book_table(**json.loads(written)))
