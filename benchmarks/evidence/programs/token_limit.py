"""A low token limit cuts a reply, and the section that the program looks for is not there."""

import re

import openai
from chores import chores


def review(patch):
    messages = [{"role": "user", "content": f"Review this, and end with VERDICT: yes or no.\n{patch}"}]
    reply = openai.OpenAI().chat.completions.create(model="reviewer", messages=messages, max_tokens=40)
    return reply.choices[0].message.content


def verdict_of(text):
    found = re.search(r"VERDICT: (\w+)", text)
    return found.group(1)


chores()
notes = review("- timeout = 5\n+ timeout = 50")
chores()
print(verdict_of(notes))
