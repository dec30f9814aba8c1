"""Imports a boiler's manual into a hosted retrieval store."""

import openai
from chores import amid_chores

from agentlog import tool

BATCH = 16
files = {}
vectors = {}


@tool
def split_manual(path):
    return [f"Fault F{code}: reset valve {code % 5} and wait." for code in range(10, 29)]


@tool
def post_chunks(path, start, texts):
    files[path] = {f"ck-{place}": text for place, text in enumerate(texts, start)}
    return list(files[path])


@tool
def post_vector(path, chunk_id, vector):
    if chunk_id not in files[path]:
        raise LookupError(f"{path} has no chunk {chunk_id}")
    vectors[chunk_id] = vector


def import_manual(path):
    texts = split_manual(path)
    ids = []
    for start in range(0, len(texts), BATCH):
        ids += post_chunks(path, start, texts[start : start + BATCH])
    embedded = openai.OpenAI().embeddings.create(model="manual-embed", input=texts)
    for chunk_id, item in zip(ids, embedded.data, strict=True):
        post_vector(path, chunk_id, item.embedding)
    return len(vectors)


with amid_chores():
    print(import_manual("manuals/boiler.md"), "chunks imported")
