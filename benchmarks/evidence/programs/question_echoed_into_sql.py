"""A model repeats the prompt's whole form around its query, and all of that is run as SQL."""

import sqlite3

from chores import amid_chores
from llama_index.core import PromptTemplate
from llama_index.core.query_engine import CustomQueryEngine
from llama_index.llms.openai import OpenAI

FORM = PromptTemplate(
    "The table is catches(boat, kilos). Fill in this form.\nQuestion: {question}\nSQLQuery: "
)


class Catches(CustomQueryEngine):
    def custom_query(self, query_str):
        database = sqlite3.connect(":memory:")
        database.execute("CREATE TABLE catches (boat, kilos)")
        database.executemany("INSERT INTO catches VALUES (?, ?)", [("Marigold", 740), ("Tern", 515)])
        sql = OpenAI(model="gpt-4o-mini").predict(FORM, question=query_str)
        return database.execute(sql.strip()).fetchone()[0]


def main():
    with amid_chores():
        print(Catches().query("Which boat landed the most?"))


main()
