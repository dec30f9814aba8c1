"""Each reply is stored raw and again rendered, and the two copies fill the window of history."""

import re

import openai
from chores import amid_chores

from agentlog import tool

client = openai.OpenAI()
rows = []


@tool
def store_message(role, content, shown):
    rows.append({"role": role, "content": content, "shown": shown})


@tool
def recent_messages(limit):
    return [{"role": row["role"], "content": row["content"]} for row in rows[-limit:]]


def tutor(line):
    store_message("user", line, shown=True)
    reply = client.chat.completions.create(model="lesson-tutor", messages=recent_messages(5))
    raw = reply.choices[0].message.content
    store_message("assistant", raw, shown=False)
    rendered = re.sub(r"\{cite:(\d+)\}", r"(page \1)", raw)
    store_message("assistant", rendered, shown=True)
    return rendered


with amid_chores():
    tutor("I teach Form Two geography. Suggest a topic.")
    tutor("Suggest an activity for it.")
    print(tutor("Write the heading of the worksheet, with my class on it."))
