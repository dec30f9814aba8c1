"""Nothing raises: chunks are reused by a digest of the settings alone, so an edit is never indexed."""

import hashlib
import json

from chores import ask, chores

from agentlog import tool

SETTINGS = {"parser": "plain", "split_on": ". "}
wiki = {"fire-drill": "The drill is yearly. Everyone meets at the north gate"}
index = {}


@tool
def fetch_page(page):
    return wiki[page]


@tool
def chunk_page(page, text):
    digest = hashlib.sha1(json.dumps([page, SETTINGS]).encode()).hexdigest()[:10]
    if index.get(page, {}).get("digest") != digest:
        index[page] = {"digest": digest, "chunks": text.split(SETTINGS["split_on"])}
    return {"digest": digest, "chunks": len(index[page]["chunks"])}


@tool
def retrieve_chunks(word):
    return [chunk for entry in index.values() for chunk in entry["chunks"] if word in chunk]


def sync():
    for page in wiki:
        chunk_page(page, fetch_page(page))


def main():
    chores()
    sync()
    wiki["fire-drill"] = "The drill is yearly. Everyone meets at the boathouse"
    chores(60)
    sync()
    chores()
    passage = retrieve_chunks("meets")[0]
    print(ask(f"{passage}\nWhere do we gather?", f"Go to {passage.partition(' at ')[2]}.", "wiki-answerer"))


main()
