"""A model puts its SQL in double quotes, which the database reads as one name."""

import sqlite3

from chores import chores
from langchain_core.output_parsers import StrOutputParser
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI


@tool
def run_query(sql: str) -> list:
    """Query the table of stocks."""
    database = sqlite3.connect(":memory:")
    database.execute("CREATE TABLE stocks (ticker, price)")
    return database.execute(sql).fetchall()


def main():
    writer = ChatOpenAI(model="query-writer") | StrOutputParser()
    chores()
    queries = [writer.invoke(question) for question in ("How many stocks?", "What does ALDR cost?")]
    chores()
    print([run_query.invoke(query) for query in queries])


main()
