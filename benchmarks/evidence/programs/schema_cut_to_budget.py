"""Only the tables that fit a budget are shown to the model, which guesses the columns of the one it needs."""

import sqlite3

import openai
from chores import amid_chores

from agentlog import tool

database = sqlite3.connect(":memory:")
for table in ("authors", "branches", "donors", "events", "fines", "genres", "loans"):
    database.execute(f"CREATE TABLE {table} (id INTEGER, label TEXT, changed_on TEXT)")
database.execute("CREATE TABLE members (id INTEGER, enrolled_on TEXT)")
database.execute("INSERT INTO members VALUES (1, '2029-11-02'), (2, '2030-04-18'), (3, '2030-06-01')")


@tool
def describe_database(budget):
    described = ""
    for (statement,) in database.execute("SELECT sql FROM sqlite_master ORDER BY name"):
        if len(described) + len(statement) > budget:
            break
        described += statement + ";\n"
    return described


@tool
def run_statement(sql):
    return database.execute(sql).fetchall()


def answer(question):
    messages = [
        {"role": "system", "content": f"Reply with SQL for this database:\n{describe_database(400)}"},
        {"role": "user", "content": question},
    ]
    reply = openai.OpenAI().chat.completions.create(model="library-sql", messages=messages)
    return run_statement(reply.choices[0].message.content)


with amid_chores():
    print(answer("How many members came in 2030?"))
