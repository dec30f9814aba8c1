"""A reply has two blocks of SQL, and a greedy pattern takes both with the fences between them."""

import re
import sqlite3

from chores import amid_chores, ask

from agentlog import tool

REPLIES = {
    "How many loans are there?": "```sql\nSELECT COUNT(*) FROM loans\n```",
    "Which branch lends most?": (
        "To see the branches:\n```sql\nSELECT DISTINCT branch FROM loans\n```\n"
        "```sql\nSELECT branch FROM loans GROUP BY branch ORDER BY COUNT(*) DESC LIMIT 1\n```"
    ),
}
database = sqlite3.connect(":memory:")
database.executescript("CREATE TABLE loans(branch); INSERT INTO loans VALUES ('Leith'), ('Leith'), ('Muir')")


@tool
def run_sql(sql):
    return database.execute(sql).fetchall()


def sql_in(reply):
    return re.search(r"```sql\n(.*)```", reply, re.DOTALL)[1].strip()


with amid_chores():
    print([run_sql(sql_in(ask(question, reply, "sql-writer"))) for question, reply in REPLIES.items()])
