"""An indexer has a local model list a text's entities as delimited records, and builds a table of them."""

import openai
import pandas as pd
from chores import amid_chores

from agentlog import tool

BRIEF = "List the entities, one a line, as entity;;NAME;;KIND;;NOTE"


@tool
def load_text(file):
    return "Edith Marsh founded the Calder Ropeworks in 1884."


def extract(text):
    messages = [{"role": "system", "content": BRIEF}, {"role": "user", "content": text}]
    reply = openai.OpenAI().chat.completions.create(model="attic-8b", messages=messages)
    records = [line.split(";;") for line in reply.choices[0].message.content.splitlines()]
    return [
        dict(zip(("name", "kind", "note"), rest, strict=True)) for tag, *rest in records if tag == "entity"
    ]


def index(file):
    entities = extract(load_text(file))
    table = pd.DataFrame(entities).assign(source=file)
    return table[["source", "name", "kind"]]


with amid_chores():
    print(", ".join(index("mills.txt")["name"]))
