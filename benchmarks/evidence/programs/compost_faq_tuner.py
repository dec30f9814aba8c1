"""A tuner tries chunk sizes for a retrieval flow over gardening articles."""

from chores import amid_chores, chores
from llama_index.core import Document, MockEmbedding, VectorStoreIndex
from llama_index.core.node_parser import TokenTextSplitter
from llama_index.llms.openai import OpenAI

from agentlog import tool

SECTIONS = ["home", "garden", "soil", "compost", "heaps", "turning", "winter", "questions"]
sizes = [256, 128, 32]


@tool
def load_articles(collection):
    trail = " > ".join(SECTIONS * 2)
    return [
        {"text": "Turn the heap every third week.", "about": {"trail": trail, "shelf": collection}},
        {"text": "Leave out cooked food.", "about": {"trail": "home", "shelf": collection}},
    ]


@tool
def propose_trial(number):
    return {"trial": number, "chunk_size": sizes[number]}


def run_trial(articles, trial):
    splitter = TokenTextSplitter(chunk_size=trial["chunk_size"], chunk_overlap=0, tokenizer=str.split)
    documents = [Document(text=article["text"], metadata=article["about"]) for article in articles]
    nodes = splitter.get_nodes_from_documents(documents)
    index = VectorStoreIndex(nodes, embed_model=MockEmbedding(embed_dim=2))
    answer = index.as_query_engine(llm=OpenAI(model="gpt-4o-mini")).query("How often is a heap turned?")
    return "third week" in str(answer)


def main():
    chores()
    articles = load_articles("allotment")
    with amid_chores():
        print([run_trial(articles, propose_trial(number)) for number in range(len(sizes))])


main()
