"""Nothing raises: masked values are looked up at the masked text's offsets, so the wrong text is put back."""

import re

import openai
from chores import amid_chores

from agentlog import tool

PRIVATE = {"<PLATE>": r"[A-Z]{2}\d\d [A-Z]{3}", "<POSTCODE>": r"[A-Z]{2}\d \d[A-Z]{2}"}
client = openai.OpenAI()


@tool
def mask(text):
    masked = text
    for label, pattern in PRIVATE.items():
        masked = re.sub(pattern, label, masked)
    spans = {found[0]: found.span() for found in re.finditer("<[A-Z]+>", masked)}
    return {"text": masked, "hidden": {label: text[start:end] for label, (start, end) in spans.items()}}


@tool
def unmask(text, hidden):
    for label, value in hidden.items():
        text = text.replace(label, value)
    return text


def say(model, prompt):
    reply = client.chat.completions.create(model=model, messages=[{"role": "user", "content": prompt}])
    return reply.choices[0].message.content


def greeting():
    try:
        return say("seasonal-greeter", "Greet a motorist in five words.")
    except openai.PermissionDeniedError:
        return "Welcome to roadside help."


with amid_chores():
    chat = [greeting()]
    request = mask("My van KX41 TRW has stalled near ZE2 9QT this morning.")
    chat.append(unmask(say("recovery-desk", request["text"]), request["hidden"]))
print(chat[-1])
