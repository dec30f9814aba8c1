"""A household's archive has a search box, and a chat over all of its papers."""

from chores import amid_chores, chores
from llama_index.core import VectorStoreIndex
from llama_index.core.embeddings import BaseEmbedding
from llama_index.core.schema import TextNode
from llama_index.llms.openai import OpenAI

from agentlog import tool

VOCABULARY = ["papers", "mention", "receipt", "dentist", "insurance"]
PAPERS = [
    "Receipt for one Drizzlomat, paid in cash.",
    "The dentist asks you to bring your papers.",
    "Insurance papers must mention every driver.",
]


class KnownWords(BaseEmbedding):
    def _get_text_embedding(self, text):
        return [0.05 + text.lower().count(word) for word in VOCABULARY]

    def _get_query_embedding(self, query):
        return self._get_text_embedding(query)

    async def _aget_query_embedding(self, query):
        return self._get_text_embedding(query)


@tool
def search_box(word):
    return [paper for paper in PAPERS if word.lower() in paper.lower()]


def main():
    index = VectorStoreIndex([TextNode(text=paper) for paper in PAPERS], embed_model=KnownWords())
    engine = index.as_query_engine(llm=OpenAI(model="gpt-4o-mini"), similarity_top_k=2)
    chores()
    print(search_box("Drizzlomat"))
    with amid_chores():
        print(engine.query("Which papers mention the Drizzlomat?"))


main()
