"""Each row is copied whole into its document's metadata, and one row is longer than a chunk may be."""

from chores import chores
from llama_index.core import Document
from llama_index.core.node_parser import SentenceSplitter

from agentlog import tool

NOTES = {
    "Wren Cottage": "Sleeps two.",
    "Old Maltings": " ".join(f"Room {number} has a stove and a view of the weir." for number in range(1, 31)),
    "Gate Lodge": "No dogs.",
}


@tool
def read_listing(house):
    return {"house": house, "notes": NOTES[house]}


def main():
    chores()
    rows = [read_listing(house) for house in NOTES]
    chores()
    documents = [Document(text=f"{row['house']}: {row['notes']}", metadata=row) for row in rows]
    nodes = SentenceSplitter(chunk_size=256, chunk_overlap=0).get_nodes_from_documents(documents)
    print(len({node.ref_doc_id for node in nodes}), "houses indexed")


main()
