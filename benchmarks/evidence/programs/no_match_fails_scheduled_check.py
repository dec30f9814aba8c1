"""A scheduled job in which an agent looks through a log."""

import json

import anthropic
from chores import chores

from agentlog import tool

TOOLS = [{"name": "exec_command", "input_schema": {"type": "object"}}]
LOGS = {"kiln.log": ["06:00 lit", "09:30 at 940 degrees", "15:00 cooling"]}


@tool
def exec_command(command):
    _, word, path = command.split()
    hits = [line for line in LOGS[path] if word in line]
    return {"status": "completed", "exit_code": 0 if hits else 1, "output": "\n".join(hits)}


def run_job(task):
    client = anthropic.Anthropic()
    messages, outcomes = [{"role": "user", "content": task}], []
    while True:
        reply = client.messages.create(model="night-watch", max_tokens=300, messages=messages, tools=TOOLS)
        use = next((block for block in reply.content if block.type == "tool_use"), None)
        if use is None:
            return reply.content[0].text, outcomes
        outcomes.append(exec_command(**use.input))
        result = {"type": "tool_result", "tool_use_id": use.id, "content": json.dumps(outcomes[-1])}
        messages += [{"role": "assistant", "content": reply.content}, {"role": "user", "content": [result]}]


def deliver(text, outcomes):
    failures = [outcome for outcome in outcomes if outcome["exit_code"] != 0]
    if failures:
        raise RuntimeError(f"scheduled job had {len(failures)} failed tool call")
    print(text)


chores()
text, outcomes = run_job("Did the kiln overheat today?")
chores()
deliver(text, outcomes)
