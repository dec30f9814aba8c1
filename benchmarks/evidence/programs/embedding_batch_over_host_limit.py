"""An indexer embeds in batches of a fixed size, and the first long document is over its host's limit."""

import openai
from chores import amid_chores

from agentlog import tool

BATCH = 50
CLAUSES = {"parking-rules": 9, "tenancy-handbook": 73}


@tool
def slice_document(name):
    return [f"{name}, clause {number}" for number in range(1, CLAUSES[name] + 1)]


def index(client, name):
    slices = slice_document(name)
    vectors = []
    for start in range(0, len(slices), BATCH):
        reply = client.embeddings.create(model="hosted-embedder", input=slices[start : start + BATCH])
        vectors += [row.embedding for row in reply.data]
    return len(vectors)


def main():
    client = openai.OpenAI()
    with amid_chores():
        print(sum(index(client, name) for name in CLAUSES))


main()
