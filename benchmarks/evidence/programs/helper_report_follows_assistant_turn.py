"""A background helper's report is added in the assistant's role, straight after an assistant's message."""

import openai
from chores import amid_chores

from agentlog import tool

history = []


@tool
def collect_helper(job):
    return {"sender": "helper", "text": "The cheapest skip costs 185 a week."}


def build_messages(inbound):
    role = "assistant" if inbound["sender"] == "helper" else "user"
    return [*history, {"role": role, "content": inbound["text"]}]


def process(inbound):
    messages = build_messages(inbound)
    reply = openai.OpenAI().chat.completions.create(model="errand-bot", messages=messages)
    text = reply.choices[0].message.content
    history[:] = [*messages, {"role": "assistant", "content": text}]
    return text


with amid_chores():
    process({"sender": "owner", "text": "Find out what it costs to hire a skip."})
    print(process(collect_helper("job-31")))
