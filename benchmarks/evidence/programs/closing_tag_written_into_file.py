"""A coding agent that writes a settings file, which the service then loads."""

import tomllib
from pathlib import Path

import anthropic
from chores import chores

from agentlog import tool

TOOLS = [{"name": "write", "input_schema": {"type": "object"}}]


@tool
def write(path, content, intent=""):
    return f"wrote {Path(path).write_text(content)} bytes to {path}"


@tool
def start_service(settings):
    return f"listening on {tomllib.loads(Path(settings).read_text())['port']}"


def code(task):
    client = anthropic.Anthropic()
    messages = [{"role": "user", "content": task}]
    while True:
        reply = client.messages.create(model="pair-coder", max_tokens=400, messages=messages, tools=TOOLS)
        uses = [block for block in reply.content if block.type == "tool_use"]
        if not uses:
            return
        results = [
            {"type": "tool_result", "tool_use_id": use.id, "content": write(**use.input)} for use in uses
        ]
        messages += [{"role": "assistant", "content": reply.content}, {"role": "user", "content": results}]


chores()
code("Write kiosk.toml: port 8443 and two workers.")
chores()
print(start_service("kiosk.toml"))
