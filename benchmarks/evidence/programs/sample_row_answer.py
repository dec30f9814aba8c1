"""Nothing raises: a query that finds no row gives an empty text, and the agent answers from a sample row."""

import sqlite3

from chores import amid_chores
from langchain.agents import create_agent
from langchain_openai import ChatOpenAI

database = sqlite3.connect(":memory:", check_same_thread=False)
database.executescript(
    "CREATE TABLE repairs (ticket TEXT, fitter TEXT);"
    "INSERT INTO repairs VALUES ('R-101', 'Ottilie'), ('R-102', 'Bram'), ('R-103', 'Sunniva');"
)


def describe_table() -> str:
    """Give the columns of the table, and a few rows."""
    return f"repairs(ticket, fitter), such as {database.execute('SELECT * FROM repairs LIMIT 2').fetchall()}"


def select_rows(sql: str) -> str:
    """Run a query."""
    return "\n".join(map(str, database.execute(sql)))


def main():
    agent = create_agent(ChatOpenAI(model="repairs-clerk"), [describe_table, select_rows])
    with amid_chores():
        print(agent.invoke({"messages": [("user", "Who has ticket R-770?")]})["messages"][-1].content)


main()
