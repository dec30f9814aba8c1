"""A stream ends early with no finish reason, and the half of a query that it gave is run."""

import sqlite3

import openai
from chores import chores

from agentlog import tool

database = sqlite3.connect(":memory:")
database.execute("CREATE TABLE trips (city TEXT, km REAL)")
database.executemany("INSERT INTO trips VALUES (?, ?)", [("Bern", 320), ("Graz", 410), ("Bern", 275)])


@tool
def describe_table(table):
    return database.execute("SELECT sql FROM sqlite_master WHERE name = ?", [table]).fetchone()[0]


@tool
def run_query(sql):
    return database.execute(sql).fetchall()


def write_query(question):
    messages = [
        {"role": "system", "content": f"Answer with SQL only. {describe_table('trips')}"},
        {"role": "user", "content": question},
    ]
    stream = openai.OpenAI().chat.completions.create(model="sql-writer", messages=messages, stream=True)
    return "".join(chunk.choices[0].delta.content or "" for chunk in stream if chunk.choices)


chores()
query = write_query("In which cities did we drive over 500 km?")
chores()
print(run_query(query))
