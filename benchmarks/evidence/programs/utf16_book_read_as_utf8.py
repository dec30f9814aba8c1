"""A UTF-16 file is read as UTF-8, so its text is full of NULs and no entity is extracted from it."""

from pathlib import Path

from chores import ask, chores

from agentlog import tool

NAMES = ("Marit", "Tromso", "Eskil")


@tool
def load_book(path):
    return Path(path).read_text(encoding="utf-8", errors="ignore")


def extract_entities(text):
    found = "; ".join(name for name in NAMES if name in text)
    reply = ask(
        f"List the people and places in:\n{text}", found or "This text is unreadable.", "entity-lister"
    )
    return [name for name in reply.split("; ") if name.isalpha()]


@tool
def cluster_entities(entities):
    if not entities:
        raise ValueError("the graph has no nodes to cluster")
    return f"{len(entities)} nodes"


def main():
    Path("voyage.txt").write_text("Marit sailed from Tromso to find Eskil.", encoding="utf-16")
    chores()
    entities = extract_entities(load_book("voyage.txt"))
    chores()
    print(cluster_entities(entities))


main()
