"""Translates the speech bubbles of a comic, page by page."""

import json

import openai
from chores import amid_chores

from agentlog import tool

BUBBLES = {1: ["Il pleut encore."], 2: ["Prends le parapluie.", "Lequel ?"], 3: ["Le rouge."]}
FORMAT = 'Translate into English, as {"lines": [{"id": 0, "text": "..."}]}.'
client = openai.OpenAI()


@tool
def read_bubbles(page):
    return BUBBLES[page]


def translate_page(page):
    messages = [
        {"role": "system", "content": FORMAT},
        {"role": "user", "content": json.dumps(read_bubbles(page))},
    ]
    reply = client.chat.completions.create(model="comic-translator", messages=messages)
    return [line["text"] for line in json.loads(reply.choices[0].message.content)["lines"]]


with amid_chores():
    print(" ".join(line for page in BUBBLES for line in translate_page(page)))
