"""A failed job's result has no output, and the folded view of results trims the output of every one."""

import json

import openai
from chores import amid_chores

from agentlog import tool

TOOLS = [{"type": "function", "function": {"name": "press_job", "parameters": {"type": "object"}}}]


@tool
def press_job(job):
    if job == "posters":
        return {"code": 2, "problem": "tray 3 holds no A2 paper"}
    return {"code": 0, "output": f"{job}: 250 sheets printed\n"}


def folded(result):
    if "code" not in result:
        return str(result)
    return f"[{result['code']}] {result.get('output').rstrip()[-60:]}"


def main():
    client = openai.OpenAI()
    messages = [{"role": "user", "content": "Print the flyers and the posters."}]
    while True:
        reply = client.chat.completions.create(model="print-room", messages=messages, tools=TOOLS)
        message = reply.choices[0].message
        if not message.tool_calls:
            return message.content
        messages.append(message)
        for call in message.tool_calls:
            result = press_job(**json.loads(call.function.arguments))
            print(folded(result))
            messages.append({"role": "tool", "tool_call_id": call.id, "content": json.dumps(result)})


with amid_chores():
    print(main())
