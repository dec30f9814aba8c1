"""A lenient parser decodes each escape alone, so an emoji becomes two halves that cannot be sent."""

import re

import openai
from chores import amid_chores

from agentlog import tool


@tool
def parse_leniently(text):
    def unescaped(value):
        return re.sub(r"\\u([0-9a-f]{4})", lambda found: chr(int(found[1], 16)), value)

    return {key: unescaped(value) for key, value in re.findall(r'"?(\w+)"?:\s*"([^"]*)"', text)}


@tool
def send_to_sign(line):
    return f"{len(line.encode())} bytes shown"


def advertise(offer):
    messages = [{"role": "user", "content": f"Give JSON with a line for the bakery's sign: {offer}"}]
    reply = openai.OpenAI().chat.completions.create(model="sign-writer", messages=messages)
    return send_to_sign(parse_leniently(reply.choices[0].message.content)["line"])


with amid_chores():
    for offer in ("coffee from seven", "fresh croissants"):
        print(advertise(offer))
