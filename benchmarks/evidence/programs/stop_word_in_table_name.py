"""Part of the stop word stays in a ReAct reply and ends up in a table's name, at every attempt."""

import re

from chores import amid_chores
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI

TABLES = {"moorings": "boat TEXT, pontoon TEXT", "fees": "boat TEXT, euros REAL"}


@tool
def table_columns(table: str) -> str:
    """Give the columns of a table."""
    return TABLES.get(table, f"Error: the database has no table {table!r}")


def answer(question):
    model = ChatOpenAI(model="marina-analyst", stop=["\nObservation:"])
    notes = f"Use table_columns on one of {list(TABLES)}.\nQuestion: {question}\n"
    for _ in range(4):
        reply = model.invoke(notes).text
        if "Final Answer:" in reply:
            return reply.partition("Final Answer:")[2].strip()
        table = re.search(r"Action Input: (.*)", reply, re.DOTALL)[1].strip()
        notes += f"{reply}\nObservation: {table_columns.invoke(table)}\n"
    raise RuntimeError("the agent used up its 4 rounds")


def main():
    with amid_chores():
        print(answer("What do we store about where boats lie?"))


main()
