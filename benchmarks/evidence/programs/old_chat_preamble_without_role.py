"""A chat client that continues a stored conversation with the site's current model."""

import openai
from chores import amid_chores, chores

from agentlog import tool

ROLES = {"human": "user", "assistant": "assistant"}


@tool
def load_transcript(chat):
    turns = [
        {"speaker": "system", "text": "You know the lock-keeper codebase."},
        {"speaker": "human", "text": "Where are the sluices opened?"},
        {"speaker": "assistant", "text": "In gates.go."},
    ]
    return {"model": "quill-3", "turns": turns}


@tool
def site_settings():
    return {"chat_model": "orbit-4"}


def resume(transcript, text):
    turns = [*transcript["turns"], {"speaker": "human", "text": text}]
    messages = [{"role": ROLES.get(turn["speaker"], ""), "content": turn["text"]} for turn in turns]
    reply = openai.OpenAI().chat.completions.create(model=site_settings()["chat_model"], messages=messages)
    return reply.choices[0].message.content


chores()
transcript = load_transcript("chat-88")
with amid_chores():
    print(resume(transcript, "And where are they closed?"))
