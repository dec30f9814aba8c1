"""A router pads a slow reply with blank lines and then sends nothing else, which the SDK cannot parse."""

import openai
from chores import amid_chores

from agentlog import tool


@tool
def load_passages(document):
    return [
        "Ines Prado founded the Almada ropeworks.",
        "The ropeworks supplied the Tagus ferries.",
        "A fire closed the yard, and Rui Matos bought it.",
    ]


def entities_in(client, passage):
    messages = [{"role": "user", "content": f"List the entities, split by semicolons: {passage}"}]
    reply = client.chat.completions.create(model="routed-extractor", messages=messages)
    return reply.choices[0].message.content.split("; ")


def index(document):
    client = openai.OpenAI()
    return {entity for passage in load_passages(document) for entity in entities_in(client, passage)}


with amid_chores():
    print(len(index("ropeworks.txt")))
