"""A code agent with one database tool."""

import sqlite3

import openai
from chores import amid_chores

from agentlog import tool

GUIDE = "Reply with Python that sets `answer`. query_members(sql) gives the rows as a string."
club = sqlite3.connect(":memory:")
club.execute("CREATE TABLE members (name)")
club.executemany("INSERT INTO members VALUES (?)", [(f"rower {number}",) for number in range(37)])


@tool
def query_members(sql):
    return "".join(f"{row}\n" for row in club.execute(sql))


@tool
def run_snippet(code):
    scope = {"query_members": query_members}
    exec(code, scope)
    return scope["answer"]


def solve(task):
    messages = [{"role": "system", "content": GUIDE}, {"role": "user", "content": task}]
    reply = openai.OpenAI().chat.completions.create(model="snippet-writer", messages=messages)
    return run_snippet(reply.choices[0].message.content)


with amid_chores():
    print(solve("How many full crews of eight can the club put out?"))
