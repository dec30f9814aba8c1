"""A flat index pads its answer with -1 when it has too few vectors, and the retriever looks that id up."""

from chores import amid_chores
from llama_index.core.retrievers import BaseRetriever
from llama_index.core.schema import NodeWithScore, TextNode

from agentlog import tool

FILES = {"knots.txt": b"A bowline makes a fixed loop.", "chart.png": b"\x89PNG", "reef.txt": b"Reef early."}
nodes = {}


@tool
def read_text(name):
    return FILES[name].decode()


@tool
def nearest_ids(query, k):
    words = set(query.lower().split())
    ranked = sorted(nodes, key=lambda key: -len(words & set(nodes[key].text.lower().split())))
    return (ranked + ["-1"] * k)[:k]


class FlatRetriever(BaseRetriever):
    def _retrieve(self, query_bundle):
        return [NodeWithScore(node=nodes[key]) for key in nearest_ids(query_bundle.query_str, 3)]


def main():
    with amid_chores():
        for name in FILES:
            try:
                nodes[str(len(nodes))] = TextNode(text=read_text(name))
            except UnicodeDecodeError:
                print(f"skipped {name}: not text")
        print(FlatRetriever().retrieve("Which knot makes a fixed loop?")[0].text)


main()
