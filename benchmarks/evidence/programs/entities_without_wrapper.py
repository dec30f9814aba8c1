"""A model gives one note's entities as a bare list with a key of its own, where an object was wanted."""

import json

import openai
from chores import amid_chores
from pydantic import BaseModel

from agentlog import tool


class Mention(BaseModel):
    label: str
    kind: int


class Mentions(BaseModel):
    mentions: list[Mention]


@tool
def unread_notes(notebook):
    return ["Odile Marchand keeps the lighthouse.", "The Skerry Trust pays for its lamp."]


def extract(client, note):
    prompt = f"List the entities as JSON that fits {json.dumps(Mentions.model_json_schema())}\n{note}"
    reply = client.chat.completions.create(
        model="graph-builder", messages=[{"role": "user", "content": prompt}]
    )
    return Mentions.model_validate(json.loads(reply.choices[0].message.content)).mentions


def main():
    client = openai.OpenAI()
    with amid_chores():
        nodes = [mention.label for note in unread_notes("coast") for mention in extract(client, note)]
    print(nodes)


main()
