"""A model answers in prose where a search query was asked for, and the structured output is None."""

from chores import amid_chores
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI
from pydantic import BaseModel


class ArchiveQuery(BaseModel):
    keywords: str


@tool
def search_archive(keywords: str) -> str:
    """Search the town's archive."""
    return f"2 files on {keywords}"


def main():
    writer = ChatOpenAI(model="query-writer").with_structured_output(ArchiveQuery, method="function_calling")
    with amid_chores():
        for topic in ("the salt works", "the ferry"):
            question = ChatOpenAI(model="oral-historian").invoke(f"Ask one question about {topic}.").text
            query = writer.invoke(f"Turn this into a search: {question}")
            print(search_archive.invoke(query.keywords))


main()
