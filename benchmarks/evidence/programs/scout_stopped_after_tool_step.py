"""A helper agent is stopped right after a tool step, its last reply has no text, so it reports nothing."""

import anthropic
from chores import amid_chores

from agentlog import tool

client = anthropic.Anthropic()
SOURCES = {"jobs/nightly.py": "RETENTION_DAYS = 45", "jobs/weekly.py": "from nightly import RETENTION_DAYS"}
SCOUT_STEPS = 2


@tool
def open_source(path):
    return SOURCES[path]


def converse(model, task, handler, steps):
    tools = [{"name": handler.__name__, "input_schema": {"type": "object"}}]
    messages = [{"role": "user", "content": task}]
    for _ in range(steps):
        reply = client.messages.create(model=model, max_tokens=400, messages=messages, tools=tools)
        uses = [block for block in reply.content if block.type == "tool_use"]
        if not uses:
            break
        results = [
            {"type": "tool_result", "tool_use_id": use.id, "content": handler(**use.input)} for use in uses
        ]
        messages += [{"role": "assistant", "content": reply.content}, {"role": "user", "content": results}]
    return next((block.text for block in reply.content if block.type == "text"), "")


@tool
def send_scout(task):
    return converse("code-scout", task, open_source, SCOUT_STEPS)


def delegate(task):
    findings = send_scout(task)
    if not findings:
        raise RuntimeError("the scout produced no output")
    return findings


with amid_chores():
    print(converse("lead-coder", "How long do we keep backups?", delegate, 5))
