"""Tool arguments that are not JSON become none at all, so a tool cancels every lesson and not just one."""

import json

import openai
from chores import amid_chores

from agentlog import tool

lessons = {"Mon": "cello", "Wed": "theory", "Fri": "choir"}


@tool
def decode_arguments(raw):
    return json.loads(raw)


@tool
def lesson_on(day):
    if day not in lessons:
        raise LookupError(f"nothing is booked on {day}")
    return lessons[day]


@tool
def cancel_lessons(day=None):
    return {"cancelled": [lessons.pop(each) for each in ([day] if day else list(lessons))]}


TOOLS = {"lesson_on": lesson_on, "cancel_lessons": cancel_lessons}
SCHEMAS = [
    {"type": "function", "function": {"name": name, "parameters": {"type": "object"}}} for name in TOOLS
]


def run(call):
    try:
        arguments = decode_arguments(call.function.arguments)
    except ValueError:
        arguments = {}
    try:
        return json.dumps(TOOLS[call.function.name](**arguments))
    except LookupError as error:
        return str(error)


def chat(*questions):
    client, messages = openai.OpenAI(), []
    for question in questions:
        messages.append({"role": "user", "content": question})
        while True:
            reply = client.chat.completions.create(model="school-desk", messages=messages, tools=SCHEMAS)
            messages.append(message := reply.choices[0].message)
            if not message.tool_calls:
                break
            for call in message.tool_calls:
                messages.append({"role": "tool", "tool_call_id": call.id, "content": run(call)})


with amid_chores():
    chat("Do I have anything on Tuesday?", "Then cancel Wednesday, please.")
print(f"{len(lessons)} lessons left")
