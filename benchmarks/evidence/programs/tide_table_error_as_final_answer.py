"""A tool marked as giving the final answer ends the run even when what it gives is its own error."""

import json

import openai
from chores import amid_chores

from agentlog import tool

TOOLS = [{"type": "function", "function": {"name": "run_snippet", "parameters": {"type": "object"}}}]
ENDS_THE_RUN = {"run_snippet"}


@tool
def run_snippet(code):
    scope = {"heights": [3.2, 4.6, 4.2]}
    exec(code, scope)
    return str(scope["result"])


def analyse(task):
    client = openai.OpenAI()
    messages = [{"role": "user", "content": task}]
    for _ in range(4):
        reply = client.chat.completions.create(model="tide-analyst", messages=messages, tools=TOOLS)
        message = reply.choices[0].message
        if not message.tool_calls:
            return message.content
        call = message.tool_calls[0]
        try:
            output = run_snippet(**json.loads(call.function.arguments))
        except Exception as error:
            output = f"The tool failed: {error}"
        if call.function.name in ENDS_THE_RUN:
            return output
        messages += [message.to_dict(), {"role": "tool", "tool_call_id": call.id, "content": output}]
    return None


with amid_chores():
    print(analyse("What is the median of the tides in `heights`? Set `result`. Try again if it fails."))
