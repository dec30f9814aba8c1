"""A keyword retriever raises where it finds nothing, and the fused search loses the other one's results."""

from chores import amid_chores
from llama_index.core.retrievers import BaseRetriever, QueryFusionRetriever
from llama_index.core.schema import NodeWithScore, TextNode
from llama_index.core.vector_stores import VectorStoreQueryResult
from llama_index.llms.openai import OpenAI

NOTES = [TextNode(text="Tighten the headset if the steering shakes."), TextNode(text="Oil the chain.")]


class ByMeaning(BaseRetriever):
    def _retrieve(self, query_bundle):
        return [NodeWithScore(node=NOTES[0], score=0.81)]


class ByKeyword(BaseRetriever):
    def _retrieve(self, query_bundle):
        found = VectorStoreQueryResult([note for note in NOTES if query_bundle.query_str in note.text])
        if not found.nodes and not found.ids:
            raise ValueError("the store's result has neither nodes nor ids")
        return [NodeWithScore(node=note, score=1.0) for note in found.nodes]


def main():
    llm = OpenAI(model="gpt-4o-mini")
    search = QueryFusionRetriever([ByMeaning(), ByKeyword()], llm, num_queries=1, use_async=False)
    with amid_chores():
        for words in ("headset", "wobbly handlebars"):
            print(search.retrieve(words)[0].text)


main()
