"""A campsite's assistant answers guests from the leaflets that the warden uploads."""

from chores import amid_chores, chores
from langchain_core.embeddings import Embeddings
from langchain_core.vectorstores import InMemoryVectorStore
from langchain_openai import ChatOpenAI

from agentlog import tool

TOPICS = ["barrier", "code", "showers", "dogs", "night"]
leaflets = {}


class TopicCounts(Embeddings):
    def embed_query(self, text):
        return [0.1 + text.lower().count(topic) for topic in TOPICS]

    def embed_documents(self, texts):
        return [self.embed_query(text) for text in texts]


store = InMemoryVectorStore(TopicCounts())


@tool
def upload_leaflet(name, text):
    if not name.endswith(".txt"):
        raise ValueError(f"{name}: only text files are accepted")
    leaflets[name] = {"name": name, "binned": False}
    store.add_texts([text], [{"leaflet": name}])
    return leaflets[name]


@tool
def bin_leaflet(name):
    leaflets[name]["binned"] = True
    return leaflets[name]


def answer(question):
    pages = store.as_retriever(search_kwargs={"k": 1}).invoke(question)
    extracts = "\n".join(f"[{page.metadata['leaflet']}] {page.page_content}" for page in pages)
    return ChatOpenAI(model="site-warden").invoke(f"{extracts}\nGuest: {question}").text


def main():
    chores()
    for name, text in [
        ("spring.txt", "The barrier code is 5182."),
        ("pitches.png", ""),
        ("washing.txt", "The showers are cleaned at eleven."),
        ("summer.txt", "The barrier code is 7746, by day and by night."),
    ]:
        try:
            upload_leaflet(name, text)
        except ValueError as refusal:
            print("not uploaded:", refusal)
    print(answer("When are the showers shut?"))
    bin_leaflet("spring.txt")
    with amid_chores():
        print(answer("What is the barrier code?"))


main()
