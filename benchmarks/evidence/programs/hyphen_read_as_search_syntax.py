"""A model's search words go to the full-text index unquoted, where a hyphen is taken for query syntax."""

import json
import sqlite3

import openai
from chores import amid_chores

from agentlog import tool

db = sqlite3.connect(":memory:")
db.execute("CREATE VIRTUAL TABLE notes USING fts5(body)")
db.execute("CREATE TABLE imported (body TEXT UNIQUE)")
NOTES = ["Table six wants gluten-free bread.", "The florist comes at noon.", "The florist comes at noon."]


@tool
def import_note(body):
    db.execute("INSERT INTO imported VALUES (?)", [body])
    db.execute("INSERT INTO notes VALUES (?)", [body])


@tool
def search_notes(words):
    return [body for (body,) in db.execute("SELECT body FROM notes WHERE notes MATCH ?", [words])]


def look_up(question):
    reply = openai.OpenAI().chat.completions.create(
        model="banquet-aide",
        messages=[{"role": "user", "content": question}],
        tools=[{"type": "function", "function": {"name": "search_notes"}}],
    )
    return search_notes(**json.loads(reply.choices[0].message.tool_calls[0].function.arguments))


with amid_chores():
    duplicates = 0
    for note in NOTES:
        try:
            import_note(note)
        except sqlite3.IntegrityError:
            duplicates += 1
    print(*look_up("Who cannot eat wheat?"))
