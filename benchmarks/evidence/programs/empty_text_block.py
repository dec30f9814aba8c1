"""A model ends a turn with an empty text block, which the provider refuses when it is sent back."""

import anthropic
from chores import chores


def turn(history, text):
    history.append({"role": "user", "content": text})
    reply = anthropic.Anthropic().messages.create(model="diary-agent", max_tokens=500, messages=history)
    history.append({"role": "assistant", "content": [block.to_dict() for block in reply.content]})


def main():
    history = []
    chores()
    turn(history, "What is on today?")
    turn(history, "Thanks.")
    chores()
    turn(history, "And tomorrow?")
    print(history[-1])


main()
