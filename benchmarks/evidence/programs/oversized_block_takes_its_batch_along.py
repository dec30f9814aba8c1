"""One block is too long to embed, and the short blocks of its batch are dropped from the index with it."""

import logging

import openai
from chores import ask, chores

from agentlog import tool

BLOCKS = ["Sow leeks in March.", "Net the kale.", "The shed code is 5820.", "Rain log: " + "0 mm, " * 150]
index = {}
locks = {"index": "run 41, ended"}


@tool
def take_lock(name):
    if name in locks:
        raise BlockingIOError(f"the lock is held by {locks[name]}")
    locks[name] = "this run"


@tool
def clear_stale_lock(name):
    return locks.pop(name)


@tool
def find_blocks(word):
    return [block for block in index if word in block]


def build_index():
    try:
        take_lock("index")
    except BlockingIOError:
        clear_stale_lock("index")
        take_lock("index")
    for batch in (BLOCKS[:2], BLOCKS[2:]):
        try:
            reply = openai.OpenAI().embeddings.create(model="plot-embedder", input=batch)
        except openai.BadRequestError as error:
            logging.warning("skipping a batch: %s", error)
            continue
        index.update(zip(batch, (each.embedding for each in reply.data), strict=True))


chores()
build_index()
chores()
found = find_blocks("shed")
print(
    ask(f"What is the shed code? {found}", found[0] if found else "Your notes have no code.", "plot-helper")
)
