"""The model leaves a required argument out of a call, and the loop hands the rest straight to the tool."""

import json

import openai
from chores import amid_chores

from agentlog import tool


class Closed(Exception):
    pass


@tool
def free_courts(day):
    if day == "Monday":
        raise Closed("the club is shut on Mondays")
    return "court 2 at 18:00"


@tool
def book_court(court, day, hour):
    return f"court {court} booked for {day} at {hour}"


FUNCTIONS = {"free_courts": free_courts, "book_court": book_court}
TOOLS = [{"type": "function", "function": {"name": name}} for name in FUNCTIONS]


def main():
    client = openai.OpenAI()
    messages = [{"role": "user", "content": "Book squash for Monday, or else Tuesday."}]
    while True:
        reply = client.chat.completions.create(model="club-desk", messages=messages, tools=TOOLS)
        message = reply.choices[0].message
        if not message.tool_calls:
            return message.content
        messages.append(message)
        for call in message.tool_calls:
            try:
                result = FUNCTIONS[call.function.name](**json.loads(call.function.arguments))
            except Closed as reason:
                result = str(reason)
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result})


with amid_chores():
    print(main())
