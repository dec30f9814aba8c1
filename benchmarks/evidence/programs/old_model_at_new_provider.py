"""The user changes model during a stalled call, and its retry takes the old name to the new provider."""

import os
import threading

import openai
from chores import amid_chores

from agentlog import tool

active = {"provider": "relay", "model": "acme/swift-2"}


@tool
def switch_model(provider, model):
    active.update(provider=provider, model=model)
    return f"Now on {model} at {provider}."


def take_turn(prompt, on_stall):
    request = {"model": active["model"], "messages": [{"role": "user", "content": prompt}]}
    for _ in range(2):
        client = openai.OpenAI(
            base_url=f"{os.environ['OPENAI_BASE_URL']}/{active['provider']}", max_retries=0
        )
        try:
            return client.chat.completions.create(**request, timeout=3).choices[0].message.content
        except openai.APITimeoutError:
            on_stall()
    raise RuntimeError("the turn is lost")


def user_switches():
    commands = threading.Thread(target=switch_model, args=("lunar", "luna-code"))
    commands.start()
    commands.join()


with amid_chores():
    print(take_turn("Name the branch for the export fix.", user_switches))
