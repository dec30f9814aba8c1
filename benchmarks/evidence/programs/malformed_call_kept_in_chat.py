"""A tool call with broken arguments stays in a chat's history, and every later message is refused."""

import json
import sys

import openai
from chores import chores

from agentlog import tool

TOOLS = [{"type": "function", "function": {"name": "set_alarm", "parameters": {"type": "object"}}}]
client = openai.OpenAI()
history = []


@tool
def set_alarm(time):
    return f"It rings at {time}."


def say(text):
    history.append({"role": "user", "content": text})
    while True:
        reply = client.chat.completions.create(model="phone-helper", messages=history, tools=TOOLS)
        message = reply.choices[0].message
        history.append(message.to_dict())
        if not message.tool_calls:
            return message.content
        for call in message.tool_calls:
            try:
                result = set_alarm(**json.loads(call.function.arguments))
            except ValueError:
                result = "The arguments could not be read."
            history.append({"role": "tool", "tool_call_id": call.id, "content": result})


def main():
    chores()
    try:
        print(say("Wake me at a quarter to seven."))
    except openai.BadRequestError:
        print("That did not work. Try something else.", file=sys.stderr)
    chores()
    print(say("Never mind. What is a dozen dozen?"))


main()
