"""A phone client keeps a chat as a tree of messages, and sends the model the current branch."""

import openai
from chores import chores

from agentlog import tool

chat = {"nodes": [], "current": None}


@tool
def open_chat(text):
    chat.update(nodes=[{"role": "user", "content": text, "parent": None}], current=0)
    return [{"role": "user", "content": text}]


@tool
def add_message(role, text):
    chat["nodes"].append({"role": role, "content": text, "parent": len(chat["nodes"]) - 1})
    return {"added": len(chat["nodes"]) - 1, "current": chat["current"]}


@tool
def current_branch():
    branch, place = [], chat["current"]
    while place is not None:
        node = chat["nodes"][place]
        branch.insert(0, {"role": node["role"], "content": node["content"]})
        place = node["parent"]
    return branch


def complete(messages):
    reply = openai.OpenAI().chat.completions.create(model="pocket-tutor", messages=messages)
    return reply.choices[0].message.content


chores()
add_message("assistant", complete(open_chat("Does ice float on water?")))
add_message("user", "What makes it do that?")
answer = complete(current_branch())
chores()
print(answer)
