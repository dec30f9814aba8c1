"""A failed command's stdout is dropped whenever stderr holds anything, so the agent reruns it blindly."""

import json

import openai
from chores import amid_chores

from agentlog import tool

TOOLS = [{"type": "function", "function": {"name": "shell", "parameters": {"type": "object"}}}]


@tool
def sandbox_exec(command):
    notice = "notice: a newer runtime is available"
    if "--delimiter" in command:
        return {"exit": 0, "stdout": "418 rows", "stderr": notice}
    return {"exit": 2, "stdout": "cannot split the header: pass --delimiter", "stderr": notice}


@tool
def shell(command):
    done = sandbox_exec(command)
    if done["exit"] == 0:
        return done["stdout"]
    return f"Command failed: {done['stderr'] or done['stdout']}"


def execute(goal):
    client = openai.OpenAI()
    messages = [{"role": "user", "content": goal}]
    for _ in range(4):
        reply = client.chat.completions.create(model="code-runner", messages=messages, tools=TOOLS)
        message = reply.choices[0].message
        if not message.tool_calls:
            return message.content
        call = message.tool_calls[0]
        output = shell(**json.loads(call.function.arguments))
        messages += [message.to_dict(), {"role": "tool", "tool_call_id": call.id, "content": output}]
    raise RuntimeError("the turn ended on a tool call with no answer")


with amid_chores():
    print(execute("Report the number of rows in harvest.csv."))
