"""Nothing raises: a sentence splitter trims the unfinished text, so streamed words are spoken as one."""

import re

import openai
from chores import amid_chores

from agentlog import tool

SPEAKERS = {"platform-1": True, "footbridge": False, "platform-2": True, "old-siding": False}


@tool
def wake_speaker(name):
    if not SPEAKERS[name]:
        raise BrokenPipeError(f"{name} is switched off overnight")
    return name


@tool
def split_sentences(text):
    return [sentence.strip() for sentence in re.split(r"(?<=\.) ", text)]


@tool
def announce(sentences, speakers):
    return " ".join(sentences)


def awake_speakers():
    for name in SPEAKERS:
        try:
            yield wake_speaker(name)
        except BrokenPipeError:
            continue


def compose(request):
    messages = [{"role": "user", "content": request}]
    finished, pending = [], ""
    for chunk in openai.OpenAI().chat.completions.create(model="announcer", messages=messages, stream=True):
        if chunk.choices and chunk.choices[0].delta.content:
            *whole, pending = split_sentences(pending + chunk.choices[0].delta.content)
            finished += whole
    return [*finished, pending]


with amid_chores():
    speakers = list(awake_speakers())
    print(announce(compose("Announce where the last train goes from."), speakers))
