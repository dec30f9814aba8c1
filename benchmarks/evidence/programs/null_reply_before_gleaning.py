"""An extraction's reply has no content, and goes back as it is in the request that asks for more."""

import openai
from chores import amid_chores

from agentlog import tool

client = openai.OpenAI()


@tool
def text_units(index):
    return ["Bile acids are made in the liver.", "The toxin killed half of the mice within a day."]


def extract(unit):
    messages = [{"role": "user", "content": f"Name the entities in: {unit}"}]
    first = (
        client.chat.completions.create(model="graph-builder", messages=messages).choices[0].message.content
    )
    messages += [
        {"role": "assistant", "content": first},
        {"role": "user", "content": "Add any that you missed."},
    ]
    more = client.chat.completions.create(model="graph-gleaner", messages=messages).choices[0].message.content
    return f"{first}; {more}"


with amid_chores():
    print([extract(unit) for unit in text_units("digestion")])
