"""A document archive has a model tag new post, with the archive's own tags where that is switched on."""

import json

import openai
from chores import chores

from agentlog import tool

SETTINGS = {"reuse_tags": "yes"}
tags = ["Utilities", "Insurance", "Car"]


@tool
def list_tags():
    return list(tags)


@tool
def apply_tags(document, names):
    created = [name for name in names if name not in tags]
    tags.extend(created)
    return {"applied": names, "created": created}


def file_post(document, text):
    known = list_tags()
    brief = "Tag this document. Reply with a JSON list."
    if SETTINGS["reuse_tags"] == "true":
        brief += f" Choose among: {', '.join(known)}."
    messages = [{"role": "system", "content": brief}, {"role": "user", "content": text}]
    reply = openai.OpenAI().chat.completions.create(model="post-sorter", messages=messages)
    return apply_tags(document, json.loads(reply.choices[0].message.content))


chores()
file_post(731, "Brookfield Water: your bill for the spring quarter.")
chores()
print(", ".join(tags))
