"""Resuming a session moves the chat's pointer but keeps its cached agent, bound to the session before."""

import openai
from chores import amid_chores

from agentlog import tool

SESSIONS = {
    "garden": [{"role": "user", "content": "We settled on planting quince."}],
    "holiday": [{"role": "user", "content": "We settled on the night train."}],
}
active = {"chat-58": "holiday"}
agents = {}


@tool
def load_session(name):
    return list(SESSIONS[name])


@tool
def resume_session(chat, name):
    active[chat] = name
    return f"Resumed {name}."


class Agent:
    def __init__(self, session):
        self.messages = load_session(session)

    def say(self, line):
        self.messages.append({"role": "user", "content": line})
        reply = openai.OpenAI().chat.completions.create(model="chat-gateway", messages=self.messages)
        self.messages.append({"role": "assistant", "content": reply.choices[0].message.content})
        return self.messages[-1]["content"]


def on_message(chat, line):
    if line.startswith("/resume "):
        return resume_session(chat, line.split()[1])
    if chat not in agents:
        agents[chat] = Agent(active[chat])
    return agents[chat].say(line)


with amid_chores():
    on_message("chat-58", "Good morning.")
    on_message("chat-58", "/resume garden")
    print(on_message("chat-58", "What did we settle on?"))
