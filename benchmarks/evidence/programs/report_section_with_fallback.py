"""A research writer asks for a report's section as JSON, and falls back on its notes."""

import json

import openai
from chores import amid_chores

from agentlog import tool


class Log:
    def __init__(self):
        self.lines = []

    def warning(self, message):
        self.lines.append(message)


log = Log()


@tool
def gather_notes(topic):
    return "Peat holds more carbon than the forests above it."


def ask_for_object(prompt):
    messages = [{"role": "user", "content": prompt}]
    reply = openai.OpenAI().chat.completions.create(model="section-writer", messages=messages)
    data = json.loads(reply.choices[0].message.content)
    if not isinstance(data, dict):
        raise ValueError("the reply is not a JSON object")
    return data


def write_section(topic):
    notes = gather_notes(topic)
    try:
        return ask_for_object(f"Write a section as a JSON object with the key body.\n{notes}")["body"]
    except ValueError as error:
        log.warning("using the notes as they are: %s", error)
        return notes


with amid_chores():
    print(write_section("peat bogs"))
