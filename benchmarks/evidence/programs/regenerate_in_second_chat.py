"""A chat app holds two conversations, and the user regenerates the last answer of one."""

import openai
from chores import chores

from agentlog import tool

client = openai.OpenAI()
chats = {"soup": [], "tyres": []}
page = {"open": None, "current_message": None}


@tool
def open_chat(name):
    page["open"] = name
    return chats[name]


def send(text):
    page["current_message"] = {"role": "user", "content": text}
    history = chats[page["open"]]
    history.append(page["current_message"])
    reply = client.chat.completions.create(model="parlour-chat", messages=history)
    history.append({"role": "assistant", "content": reply.choices[0].message.content})
    return history[-1]["content"]


def regenerate():
    del chats[page["open"]][-2:]
    return send(page["current_message"]["content"])


def main():
    chores()
    open_chat("soup")
    send("How long do red lentils simmer?")
    open_chat("tyres")
    send("What pressure suits a touring bike?")
    open_chat("soup")
    answer = regenerate()
    chores()
    print(answer)


main()
