"""A messenger bot that chats with whoever writes to it."""

import openai
from chores import amid_chores

from agentlog import tool

EVENTS = [
    {"id": "m1", "kind": "text", "body": "Suggest three names for my dinghy."},
    {"id": "m2", "kind": "sticker", "body": "thumbs-up.webp"},
    {"id": "m3", "kind": "text", "body": "I like the second. What was it again?"},
]
client = openai.OpenAI()
chats = {}


@tool
def text_of(event):
    if event["kind"] != "text":
        raise NotImplementedError(f"cannot read a {event['kind']}")
    return event["body"]


@tool
def mark_read(message_id):
    return {"id": message_id, "ticks": 2}


@tool
def extend_chat(chat, role, content):
    chats.setdefault(chat, []).append({"role": role, "content": content})
    return list(chats[chat])


def on_event(chat, event):
    mark_read(event["id"])
    try:
        text = text_of(event)
    except NotImplementedError:
        return None
    messages = extend_chat(chat, "user", text)
    return client.chat.completions.create(model="pocket-pal", messages=messages).choices[0].message.content


with amid_chores():
    replies = [on_event("chat-58", event) for event in EVENTS]
    print(replies[-1])
