"""A back end that relays a model's streamed reply to a desktop client."""

import json

import anthropic
from chores import amid_chores

from agentlog import tool

READ_SIZE = 32
client = anthropic.Anthropic()


@tool
def next_question(window):
    return "How do I thank someone warmly in Japanese?"


@tool
def show(window, text):
    return {"window": window, "characters": len(text)}


def events(response):
    buffer = ""
    for block in response.iter_bytes(READ_SIZE):
        buffer += block.decode(errors="replace")
        *complete, buffer = buffer.split("\n\n")
        for event in complete:
            yield json.loads(event.partition("data: ")[2])


def relay(window):
    messages = [{"role": "user", "content": next_question(window)}]
    create = client.messages.with_streaming_response.create
    with create(model="phrasebook", max_tokens=200, messages=messages, stream=True) as response:
        deltas = [event["delta"] for event in events(response) if event["type"] == "content_block_delta"]
    text = "".join(delta["text"] for delta in deltas)
    show(window, text)
    return text


with amid_chores():
    print(relay("main"))
