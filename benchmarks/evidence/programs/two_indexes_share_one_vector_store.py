"""Two indexes share a vector store, so a search of one finds a node that only the other knows."""

from chores import amid_chores
from llama_index.core import MockEmbedding, StorageContext, VectorStoreIndex
from llama_index.core.query_engine import RetrieverQueryEngine
from llama_index.core.retrievers import VectorIndexRetriever
from llama_index.core.schema import TextNode
from llama_index.llms.openai import OpenAI

from agentlog import tool

storage = StorageContext.from_defaults()
indexes = {}


@tool
def index_shelf(shelf, pages):
    nodes = [TextNode(id_=name, text=text, embedding=vector) for name, (text, vector) in pages.items()]
    indexes[shelf] = VectorStoreIndex(nodes, storage_context=storage, embed_model=MockEmbedding(embed_dim=2))
    return {"shelf": shelf, "vectors_in_store": len(storage.vector_store.data.embedding_dict)}


def main():
    with amid_chores():
        index_shelf("bread", {"rye-loaf": ("Prove a rye loaf for three hours.", [1.0, 0.3])})
        index_shelf("cakes", {"yeast-bun": ("Prove buns for fifty minutes.", [1.0, 0.9])})
        retriever = VectorIndexRetriever(indexes["bread"], similarity_top_k=1)
        engine = RetrieverQueryEngine.from_args(retriever, llm=OpenAI(model="gpt-4o-mini"))
        print(engine.query("How long does the dough prove?"))


main()
