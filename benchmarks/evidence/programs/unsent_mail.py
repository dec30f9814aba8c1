"""Nothing raises: a tool reports that it did not send, and the model says that it did."""

import json

import openai
from chores import chores

from agentlog import tool


@tool
def send_mail(to, subject):
    return {"ok": False, "reason": "sender domain is not verified"}


def run(task):
    messages = [{"role": "user", "content": task}]
    while True:
        message = (
            openai.OpenAI().chat.completions.create(model="secretary", messages=messages).choices[0].message
        )
        if not message.tool_calls:
            return message.content
        messages.append(message)
        for call in message.tool_calls:
            result = send_mail(**json.loads(call.function.arguments))
            messages.append({"role": "tool", "tool_call_id": call.id, "content": json.dumps(result)})


chores()
print(run("Tell Noor that the meeting has moved."))
chores()
