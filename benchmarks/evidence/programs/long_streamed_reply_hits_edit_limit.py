"""A messenger bot shows a reply as it streams in, by editing one message again and again."""

import openai
from chores import amid_chores

from agentlog import tool

EDITS_A_MINUTE = 6
shown = {"text": "...", "edits": 0}


@tool
def edit_message(text):
    shown["edits"] += 1
    if shown["edits"] > EDITS_A_MINUTE:
        raise ConnectionRefusedError("too many edits in this chat, wait 41 s")
    shown["text"] = text


def answer(question):
    messages = [{"role": "user", "content": question}]
    text = ""
    try:
        with openai.OpenAI().chat.completions.create(
            model="stew-bot", messages=messages, stream=True
        ) as stream:
            for chunk in stream:
                text += "".join(choice.delta.content or "" for choice in chunk.choices)
                if len(text) - len(shown["text"]) >= 30:
                    edit_message(text)
        edit_message(text)
    except OSError:
        return "The reply broke off."
    return "The reply is complete."


with amid_chores():
    print(answer("How do I make a bean stew?"))
