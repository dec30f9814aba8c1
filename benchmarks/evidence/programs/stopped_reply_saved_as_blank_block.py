"""A reply is stopped before its first word, and the blank text that is saved makes the next request fail."""

import anthropic
from chores import amid_chores

from agentlog import tool

client = anthropic.Anthropic()
KEYS = iter(["escape"])
history = []


@tool
def pressed_key():
    return next(KEYS, None)


def chat(text):
    history.append({"role": "user", "content": text})
    said = ""
    with client.messages.stream(model="knitting-tutor", max_tokens=900, messages=history) as stream:
        for piece in stream.text_stream:
            said += piece
            if pressed_key() == "escape":
                break
    history.append({"role": "assistant", "content": [{"type": "text", "text": said}]})
    return said


with amid_chores():
    chat("How many stitches for a hat?")
    print(chat("I forgot to say that it is for a baby."))
