"""A bot that submits translations of help articles for review."""

import openai
from chores import chores

from agentlog import tool

FORMAT = "Put the Italian between [[article]] and [[/article]], then your notes in [[notes]] and [[/notes]]."
revisions = {}


@tool
def english_article(slug):
    return "Drag a button onto the toolbar to keep it there."


@tool
def submit_revision(slug, body):
    revisions[slug] = body
    return {"revision": 5521, "state": "awaiting review"}


def translate(text):
    messages = [{"role": "system", "content": FORMAT}, {"role": "user", "content": text}]
    reply = openai.OpenAI().chat.completions.create(model="help-localiser", messages=messages)
    return reply.choices[0].message.content.split("[[article]]")[-1].split("[[/article]]")[0].strip()


chores()
submit_revision("toolbar", translate(english_article("toolbar")))
chores()
print(revisions["toolbar"])
