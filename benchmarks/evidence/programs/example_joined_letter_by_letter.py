"""Indexes an uploaded file into a knowledge graph."""

import openai
from chores import chores

from agentlog import tool

client = openai.OpenAI()


@tool
def load_prompts():
    return {
        "extract": "List the entities in the text, like this:\n{examples}\nText: {text}",
        "examples": "entity{separator}Oslo{separator}city entity{separator}Nansen{separator}person",
    }


@tool
def read_upload(name):
    return "The Fram was built at Larvik."


def index(name, prompts):
    text = read_upload(name)
    client.embeddings.create(model="chunk-embedder", input=[text])
    examples = "\n".join(prompts["examples"]).format(separator="<>")
    messages = [{"role": "user", "content": prompts["extract"].format(examples=examples, text=text)}]
    return client.chat.completions.create(model="graph-builder", messages=messages).choices[0].message.content


chores()
prompts = load_prompts()
chores()
print(index("ships.txt", prompts))
