"""A housing association's chat answers tenants from its handbook."""

from chores import amid_chores
from llama_index.core import VectorStoreIndex
from llama_index.core.embeddings import BaseEmbedding
from llama_index.core.schema import TextNode
from llama_index.llms.openai import OpenAI

from agentlog import tool

TOPICS = ["bins", "rent", "repairs", "parking"]
HANDBOOK = [
    "Bins are emptied on Tuesday.",
    "Rent is due on the first; ask the office about rent arrears.",
    "Urgent repairs are made within a day.",
]
TEMPLATE = """You help tenants. Never promise a rent cut, and send disputes over rent to the rent office.
Earlier in this chat: {history}
Question: {question}"""


class TopicCounts(BaseEmbedding):
    def _get_text_embedding(self, text):
        return [0.1 + text.lower().count(topic) for topic in TOPICS]

    def _get_query_embedding(self, query):
        return self._get_text_embedding(query)

    async def _aget_query_embedding(self, query):
        return self._get_text_embedding(query)


@tool
def tenancy_of(flat):
    return {"flat": flat, "current": True} if flat == "14B" else None


def main():
    index = VectorStoreIndex([TextNode(text=page) for page in HANDBOOK], embed_model=TopicCounts())
    engine = index.as_query_engine(llm=OpenAI(model="gpt-4o-mini"), similarity_top_k=1)
    with amid_chores():
        for flat, question in [("41B", "Is there a car park?"), ("14B", "When do the bins go out?")]:
            if tenancy_of(flat) is None:
                print("Please check your flat number.")
                continue
            print(engine.query(TEMPLATE.format(history="nothing", question=question)))


main()
