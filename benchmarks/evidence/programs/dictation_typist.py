"""Polishes dictated speech and types it into the focused window as it streams."""

import openai
from chores import amid_chores

from agentlog import tool

client = openai.OpenAI()
screen = []


@tool
def open_microphone(device):
    if device == "headset":
        raise OSError("headset is not connected")
    return device


@tool
def listen(device):
    return "um the cafe opens at nine"


@tool
def type_keys(text):
    for character in text:
        if not character.isascii():
            raise OSError(f"no key for U+{ord(character):04X}")
        screen.append(character)


@tool
def paste(text):
    screen.extend(text)


def microphone():
    try:
        return open_microphone("headset")
    except OSError:
        return open_microphone("built-in")


def dictate():
    messages = [{"role": "user", "content": f"Tidy this up: {listen(microphone())}"}]
    whole, typed, failed = "", "", False
    for chunk in client.chat.completions.create(model="polisher", messages=messages, stream=True):
        delta = chunk.choices[0].delta.content or ""
        whole += delta
        if delta and not failed:
            try:
                type_keys(delta)
                typed += delta
            except OSError:
                failed = True
    if failed and not typed:
        paste(whole)


with amid_chores():
    dictate()
    print("".join(screen))
