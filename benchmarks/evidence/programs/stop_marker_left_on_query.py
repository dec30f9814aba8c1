"""A host returns the stop sequence with the text, and the marker is run as part of the query."""

import logging
import sqlite3

import openai
from chores import amid_chores

from agentlog import tool

db = sqlite3.connect(":memory:")
db.execute("CREATE TABLE ringed (species TEXT, birds INTEGER)")
db.execute("INSERT INTO ringed VALUES ('dunlin', 58), ('knot', 21)")
client = openai.OpenAI(max_retries=0)


@tool
def fetch_rows(sql):
    return db.execute(sql).fetchall()


@tool
def flush_usage(events):
    raise ConnectionRefusedError("no usage collector is running")


def complete(model, prompt, **options):
    messages = [{"role": "user", "content": prompt}]
    return (
        client.chat.completions.create(model=model, messages=messages, **options).choices[0].message.content
    )


def answer(question):
    try:
        title = complete("tab-namer", f"Name a tab for: {question}")
    except openai.APIConnectionError:
        title = "Untitled"
    sql = complete("sql-writer", f"Table ringed(species, birds). {question}\nQuery:", stop=["\nRows:"])
    return f"{title}: {fetch_rows(sql)[0][0]}"


with amid_chores():
    try:
        print(answer("How many dunlin were ringed?"))
    finally:
        try:
            flush_usage(["question_asked"])
        except ConnectionRefusedError:
            logging.exception("usage events were dropped")
