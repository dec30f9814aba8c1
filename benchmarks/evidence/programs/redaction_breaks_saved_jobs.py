"""An agent that maintains the job list of its own scheduler."""

import json
import re
from pathlib import Path

import openai
from chores import chores

from agentlog import tool

TOOLS = [{"type": "function", "function": {"name": "write_file", "parameters": {"type": "object"}}}]


@tool
def redact(text):
    return re.sub(r"(token=)\S+", r"\1***", text)


@tool
def write_file(path, content):
    Path(path).write_text(content)
    return {"written": path}


@tool
def due_jobs(path):
    return [job["name"] for job in json.loads(Path(path).read_text())]


def maintain(task):
    messages = [{"role": "user", "content": task}]
    reply = openai.OpenAI().chat.completions.create(model="cron-keeper", messages=messages, tools=TOOLS)
    for call in reply.choices[0].message.tool_calls:
        arguments = json.loads(call.function.arguments)
        write_file(arguments["path"], redact(arguments["content"]))


chores()
maintain("Add a daily job that fetches the pollen feed.")
chores()
print(*due_jobs("jobs.json"))
