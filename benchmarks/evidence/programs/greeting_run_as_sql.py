"""A chatty model puts a greeting before its query, and the whole reply is run as SQL."""

from chores import amid_chores
from llama_index.core import MockEmbedding, SQLDatabase
from llama_index.core.retrievers import NLSQLRetriever
from llama_index.llms.openai import OpenAI
from sqlalchemy import create_engine, text


def main():
    engine = create_engine("sqlite://")
    with engine.begin() as connection:
        connection.execute(text("CREATE TABLE lighthouses (name TEXT, metres INTEGER)"))
        connection.execute(text("INSERT INTO lighthouses VALUES ('Skerry', 41), ('Longstack', 58)"))
    retriever = NLSQLRetriever(
        SQLDatabase(engine),
        llm=OpenAI(model="gpt-4o-mini"),
        embed_model=MockEmbedding(4),
        handle_sql_errors=False,
    )
    with amid_chores():
        print(retriever.retrieve("Which lighthouse is tallest?")[0].text)


main()
