"""Nothing raises: a retriever ignores its list of documents, and the wrong oven's manual answers."""

from chores import amid_chores
from llama_index.core import MockEmbedding, VectorStoreIndex
from llama_index.core.query_engine import RetrieverQueryEngine
from llama_index.core.schema import NodeRelationship, RelatedNodeInfo, TextNode
from llama_index.llms.openai import OpenAI

MANUALS = {
    "oven-basic": ("Basic oven: cleaning takes 45 minutes.", [1.0, 0.4]),
    "oven-grand": ("Grand oven: cleaning takes 150 minutes.", [1.0, 0.9]),
}


def main():
    pages = [
        TextNode(
            text=text,
            embedding=vector,
            relationships={NodeRelationship.SOURCE: RelatedNodeInfo(node_id=name)},
        )
        for name, (text, vector) in MANUALS.items()
    ]
    index = VectorStoreIndex(pages, embed_model=MockEmbedding(embed_dim=2))
    retriever = index.as_retriever(similarity_top_k=1, doc_ids=["oven-basic"])
    engine = RetrieverQueryEngine.from_args(retriever, llm=OpenAI(model="gpt-4o-mini"))
    with amid_chores():
        print(engine.query("How long does my oven take to clean itself?"))


main()
