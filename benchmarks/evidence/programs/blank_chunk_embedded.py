"""A splitter leaves an empty chunk between two page breaks, and the embedding service refuses the batch."""

import openai
from chores import chores

from agentlog import tool

FILES = {
    "kettle.pdf": "Fill to the line.\fDescale monthly.",
    "toaster.pdf": "Unplug before cleaning.\fEmpty the crumb tray.\f\fGuarantee: two years.",
}


@tool
def split_document(name):
    return [page.strip() for page in FILES[name].split("\f")]


def embed(chunks):
    return openai.OpenAI().embeddings.create(model="manual-embed", input=chunks).data


def main():
    chores()
    documents = [split_document(name) for name in FILES]
    chores()
    print(sum(len(embed(chunks)) for chunks in documents))


main()
