"""Keeps a swimming pool's notices searchable and answers from them."""

import logging

import anthropic
from chores import amid_chores

from agentlog import tool

BATCH = 100
chunks = []


def promote(key, version):
    for chunk in chunks:
        if chunk["key"] == key:
            chunk["state"] = "ready" if chunk["version"] == version else "replaced"


@tool
def add_notice(key, text):
    if not text.strip():
        raise ValueError(f"notice {key} has no text")
    earlier = [chunk for chunk in chunks if chunk["key"] == key]
    version, parts = len({chunk["version"] for chunk in earlier}) + 1, text.split("\n")
    for chunk in earlier:
        chunk["state"] = "replaced"
    state = "pending" if earlier else "ready"
    chunks.extend({"key": key, "version": version, "text": part, "state": state} for part in parts)
    if len(parts) >= BATCH:
        promote(key, version)
    return {"key": key, "version": version, "status": "ready"}


@tool
def search_notices(word):
    return [chunk["text"] for chunk in chunks if chunk["state"] == "ready" and word in chunk["text"]]


def sync(notices):
    for key, text in notices.items():
        try:
            add_notice(key, text)
        except ValueError as error:
            logging.warning("skipped a draft: %s", error)


def answer(question, word):
    prompt = f"Notices: {search_notices(word)}\n{question}"
    messages = [{"role": "user", "content": prompt}]
    reply = anthropic.Anthropic().messages.create(model="lido-desk", max_tokens=200, messages=messages)
    return reply.content[0].text


with amid_chores():
    sync({"hours": "The sauna opens at 09:00.", "lockers": "Lockers take a token.", "gala": ""})
    sync({"hours": "The sauna opens at 07:30."})
    print(answer("When does the sauna open?", "sauna"))
