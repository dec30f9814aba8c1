"""The model drops a recording's extension from its sidecar's name, so the job never finds it and exits."""

import json
import sys
from pathlib import Path

import openai
from chores import amid_chores

from agentlog import tool

TOOLS = [{"type": "function", "function": {"name": "write_sidecar", "parameters": {"type": "object"}}}]


@tool
def write_sidecar(path, text):
    return Path(path).write_text(text)


@tool
def undescribed(recordings):
    return [name for name in recordings if not Path(f"{name}.about.txt").exists()]


def describe(name):
    messages = [{"role": "user", "content": f"Describe {name} in a file called <recording>.about.txt."}]
    reply = openai.OpenAI().chat.completions.create(model="sound-archivist", messages=messages, tools=TOOLS)
    for call in reply.choices[0].message.tool_calls:
        write_sidecar(**json.loads(call.function.arguments))


with amid_chores():
    waiting = ["curlew.wav", "marsh.dawn.flac"]
    for _ in range(3):
        for name in waiting:
            describe(name)
        waiting = undescribed(waiting)
    if waiting:
        sys.exit(f"gave up: {len(waiting)} recording still has no description")
    print("all described")
