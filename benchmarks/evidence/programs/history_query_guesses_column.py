"""A query tool does not show its schema, and the model asks for a column that it has guessed."""

import json
import sqlite3

import openai
from chores import amid_chores

from agentlog import tool

FUNCTION = {"name": "query_history", "description": "SQL over past chats", "parameters": {"type": "object"}}
database = sqlite3.connect(":memory:")
database.execute("CREATE TABLE chats (summary, opened_on)")
database.execute("INSERT INTO chats VALUES ('Tidy the linter', '2031-02-03'), ('Port to arm', '2031-02-11')")


@tool
def query_history(sql):
    return database.execute(sql).fetchall()


def run(question):
    client = openai.OpenAI()
    tools = [{"type": "function", "function": FUNCTION}]
    messages = [{"role": "user", "content": question}]
    while True:
        reply = client.chat.completions.create(model="editor-assistant", messages=messages, tools=tools)
        message = reply.choices[0].message
        if not message.tool_calls:
            return message.content
        messages.append(message.to_dict())
        for call in message.tool_calls:
            rows = query_history(**json.loads(call.function.arguments))
            messages.append({"role": "tool", "tool_call_id": call.id, "content": json.dumps(rows)})


with amid_chores():
    print(run("How many chats have I had, and what was the last about?"))
