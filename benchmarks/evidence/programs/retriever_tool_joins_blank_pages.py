"""Nothing raises: a store's text is under another key than is read, so the tool gives only newlines."""

from chores import amid_chores
from langchain.agents import create_agent
from langchain_core.documents import Document
from langchain_core.retrievers import BaseRetriever
from langchain_core.tools import create_retriever_tool
from langchain_openai import ChatOpenAI

RECORDS = [
    {"body": "Hives are opened only above 14 degrees.", "leaflet": "spring"},
    {"body": "Feed fondant when the hive feels light.", "leaflet": "winter"},
    {"body": "A calm noon is the best time to open a hive.", "leaflet": "spring"},
]


class Leaflets(BaseRetriever):
    text_key: str = "text"

    def _get_relevant_documents(self, query, *, run_manager):
        hits = [dict(record) for record in RECORDS if query in record["body"].lower()]
        return [Document(hit.pop(self.text_key, ""), metadata=hit) for hit in hits]


def main():
    search = create_retriever_tool(Leaflets(), "search_leaflets", "Search the club's leaflets.")
    agent = create_agent(ChatOpenAI(model="bee-adviser"), [search])
    with amid_chores():
        state = agent.invoke({"messages": [("user", "How warm must it be to open a hive?")]})
    print(state["messages"][-1].text)


main()
