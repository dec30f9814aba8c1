"""Nothing raises: a long chat loads its oldest rows, so the coach never sees the injury just mentioned."""

import contextlib
import sqlite3

import openai
from chores import amid_chores

from agentlog import tool

db = sqlite3.connect(":memory:")
db.execute("CREATE TABLE chat (id INTEGER PRIMARY KEY, role TEXT, content TEXT)")
for week in (1, 2):
    db.execute("INSERT INTO chat VALUES (NULL, 'user', ?)", [f"Week {week} felt easy."])
    db.execute("INSERT INTO chat VALUES (NULL, 'assistant', 'Add a kilometre.')")


@tool
def migrate(statement):
    db.execute(statement)


@tool
def store_message(content):
    return db.execute("INSERT INTO chat (role, content) VALUES ('user', ?)", [content]).lastrowid


@tool
def recent_messages(limit):
    rows = db.execute("SELECT role, content FROM chat ORDER BY id LIMIT ?", [limit])
    return [{"role": role, "content": content} for role, content in rows]


with amid_chores():
    for column in ("role", "content", "rating"):
        with contextlib.suppress(sqlite3.OperationalError):  # Newer databases have the column already.
            migrate(f"ALTER TABLE chat ADD COLUMN {column} TEXT")
    store_message("I sprained my ankle yesterday.")
    messages = [*recent_messages(4), {"role": "user", "content": "What is the plan for Sunday?"}]
    reply = openai.OpenAI().chat.completions.create(model="running-coach", messages=messages)
print(reply.choices[0].message.content)
