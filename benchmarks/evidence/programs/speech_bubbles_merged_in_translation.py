"""A comic translator sends a page's speech bubbles in one request, and needs one line back for each."""

import json

import openai
from chores import amid_chores

from agentlog import tool

BRIEF = "Translate each bubble into English. Reply with a JSON list of strings."


@tool
def read_bubbles(page):
    return ["¡Alto ahí!", "Si cruzas ese puente...", "...no volverás.", "Ya lo veremos."]


@tool
def letter_page(page, lines):
    return f"{len(lines)} bubbles lettered"


def translate(bubbles):
    client = openai.OpenAI()
    source = json.dumps(bubbles, ensure_ascii=False)
    messages = [{"role": "system", "content": BRIEF}, {"role": "user", "content": source}]
    for _ in range(3):
        reply = client.chat.completions.create(model="panel-translator", messages=messages)
        lines = json.loads(reply.choices[0].message.content)
        if len(lines) == len(bubbles):
            return lines
    raise ValueError(f"{len(bubbles)} bubbles went out and {len(lines)} lines came back")


with amid_chores():
    print(letter_page(14, translate(read_bubbles(14))))
