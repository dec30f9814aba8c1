"""The chunker bounds a chunk by its words, so a table without spaces stays whole and cannot be embedded."""

import logging

import openai
from chores import amid_chores

from agentlog import tool

MANUALS = {
    "safety": "Wear goggles at the lathe. Tie back loose hair. Never leave the key in the chuck.",
    "drawings": None,
    "threads": "Tapping sizes: " + "|".join(f"M{size}|{size * 0.85:.2f}" for size in range(2, 90)),
}


@tool
def extract_text(manual):
    if MANUALS[manual] is None:
        raise ValueError(f"{manual} is a scan with no text layer")
    return MANUALS[manual]


@tool
def chunk(text, words):
    found = text.split()
    return [" ".join(found[start : start + words]) for start in range(0, len(found), words)]


@tool
def add_to_index(manual, count):
    return f"{manual}: {count} chunks"


with amid_chores():
    client = openai.OpenAI()
    for manual in MANUALS:
        try:
            text = extract_text(manual)
        except ValueError as error:
            logging.warning("left for the OCR queue: %s", error)
            continue
        vectors = client.embeddings.create(model="workshop-embed", input=chunk(text, 12)).data
        print(add_to_index(manual, len(vectors)))
