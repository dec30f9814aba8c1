"""Answers questions in an office's chat channel."""

import logging

import anthropic
from chores import amid_chores

from agentlog import tool

client = anthropic.Anthropic()
history = []
channel = []


@tool
def render(markdown):
    parts = markdown.split("**")
    return [{"type": "text", "text": part, "bold": place % 2 == 1} for place, part in enumerate(parts)]


@tool
def post(elements):
    for place, element in enumerate(elements):
        if not element["text"]:
            raise RuntimeError(f"invalid_blocks: elements[{place}].text needs at least 1 character")
    channel.append("".join(element["text"] for element in elements))


def turn(text):
    history.append({"role": "user", "content": text})
    reply = client.messages.create(model="office-bot", max_tokens=300, messages=history).content[0].text
    history.append({"role": "assistant", "content": reply})
    try:
        post(render(reply))
    except RuntimeError as error:
        logging.error("reply not posted: %s", error)


with amid_chores():
    turn("Where do I collect a visitor badge?")
    turn("Hello? Anyone there?")
    print(channel[0])
