"""A recipe bot that follows the chat threads it has been called into."""

import json

import openai
from chores import amid_chores

from agentlog import tool

METADATA_LIMIT = 600
client = openai.OpenAI()
thread = []
reactions = set()


@tool
def react(emoji):
    if emoji in reactions:
        return {"ok": False, "error": "already_reacted"}
    reactions.add(emoji)
    return {"ok": True}


@tool
def post_reply(text, metadata):
    if len(json.dumps(metadata)) > METADATA_LIMIT:
        thread.append({"from": "bot", "text": text})
        return {"ok": True, "warning": "metadata_too_large"}
    thread.append({"from": "bot", "text": text, "metadata": metadata})
    return {"ok": True}


@tool
def read_thread():
    return list(thread)


def respond(messages):
    react("eyes")
    text = client.chat.completions.create(model="galley-bot", messages=messages).choices[0].message.content
    post_reply(text, {"kind": "bot-talk", "messages": [*messages, {"role": "assistant", "content": text}]})


def on_message(text):
    thread.append({"from": "member", "text": text})
    said = {"role": "user", "content": text}
    if text.startswith("@galley"):
        respond([said])
        return
    react("eyes")
    ours = [each["metadata"] for each in read_thread() if each.get("metadata", {}).get("kind") == "bot-talk"]
    if ours:
        respond([*ours[-1]["messages"], said])


with amid_chores():
    on_message("@galley how do I make croissants, fold by fold?")
    on_message("Can I freeze the dough?")
    print(thread[-1]["text"] if thread[-1]["from"] == "bot" else "(no reply)")
