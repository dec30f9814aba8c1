"""A SQL tool shortens long cells, so an agent lists only some of the people who sit an exam."""

import sqlite3
import textwrap

from chores import chores
from langchain.agents import create_agent
from langchain_openai import ChatOpenAI

PUPILS = ["Anouk Verhaar", "Bao Tran", "Cosmin Ilie", "Dagny Holt", "Emeka Obi", "Farah Zand", "Gil Amaro"]
database = sqlite3.connect(":memory:", check_same_thread=False)
database.execute("CREATE TABLE entries (pupil TEXT, exam TEXT)")
database.executemany("INSERT INTO entries VALUES (?, 'latin')", [(pupil,) for pupil in PUPILS])


def query_school(sql: str) -> str:
    """Run a query on the table entries(pupil, exam)."""
    rows = database.execute(sql)
    return str([tuple(textwrap.shorten(str(cell), 60, placeholder="...") for cell in row) for row in rows])


def main():
    agent = create_agent(ChatOpenAI(model="exam-office"), [query_school])
    chores()
    state = agent.invoke({"messages": [("user", "Who sits Latin? Names only, with commas.")]})
    chores()
    desks = {name: desk for desk, name in enumerate(state["messages"][-1].content.split(", "), 1)}
    print(desks["Farah Zand"])


main()
