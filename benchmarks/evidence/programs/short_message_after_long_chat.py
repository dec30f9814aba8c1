"""A messenger bot keeps each chat's history in memory, and sends it with every new message."""

import openai
from chores import amid_chores

from agentlog import tool

incoming = ["Plan day one in Porto.", "Now day two.", "Now day three.", "Now day four.", "Thanks!"]
history = [{"role": "system", "content": "You plan trips."}]


@tool
def next_update(chat):
    return incoming.pop(0)


@tool
def post_message(chat, text):
    return {"delivered": len(text)}


def serve(chat):
    client = openai.OpenAI()
    while incoming:
        history.append({"role": "user", "content": next_update(chat)})
        reply = client.chat.completions.create(model="trip-chat", messages=history, max_tokens=900)
        history.append({"role": "assistant", "content": reply.choices[0].message.content})
        post_message(chat, history[-1]["content"])
    return history[-1]["content"]


with amid_chores():
    print(serve(5507))
