"""The model writes SQL with a column that the prompt's schema lacks."""

import sqlite3

from chores import ask

from agentlog import tool

db = sqlite3.connect(":memory:")
db.execute("create table users(id, name)")


@tool
def run_sql(q):
    return db.execute(q).fetchall()


raw = ask("Schema users(id, name). SQL for all names", "```sql\nSELECT full_name FROM users\n```")
print(run_sql(raw.removeprefix("```sql").removesuffix("```").strip()))
