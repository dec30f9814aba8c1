"""An auditing model announces and runs one linter command again and again, though it works each time."""

import json

import openai
from chores import amid_chores

from agentlog import tool

TOOLS = [{"type": "function", "function": {"name": "terminal", "parameters": {"type": "object"}}}]
OUTPUTS = {"ls ledger": "posting.py rates.py", "pyflakes ledger": "ledger/rates.py:3: os is never used"}


@tool
def terminal(command):
    return {"exit_code": 0, "output": OUTPUTS[command]}


def audit(task, allowance=60_000):
    client = openai.OpenAI()
    messages = [{"role": "user", "content": task}]
    spent = 0
    while spent < allowance:
        reply = client.chat.completions.create(model="code-auditor", messages=messages, tools=TOOLS)
        spent += reply.usage.total_tokens
        message = reply.choices[0].message
        if not message.tool_calls:
            return message.content
        messages.append(message.to_dict())
        for call in message.tool_calls:
            result = terminal(**json.loads(call.function.arguments))
            messages.append({"role": "tool", "tool_call_id": call.id, "content": json.dumps(result)})
    raise RuntimeError("the audit used up its token allowance")


with amid_chores():
    print(audit("Audit the ledger package: its layout, its style and its tests."))
