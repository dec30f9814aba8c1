"""An analytics assistant that answers from a warehouse."""

import json
import sqlite3

import openai
from chores import amid_chores

from agentlog import tool

TOOLS = [{"type": "function", "function": {"name": "execute_sql", "parameters": {"type": "object"}}}]
warehouse = sqlite3.connect(":memory:")
warehouse.executescript("CREATE TABLE ferries (name, berths); INSERT INTO ferries VALUES ('Skua', 140)")


@tool
def execute_sql(sql, max_rows=500):
    statement = sql.strip().rstrip(";")
    if "limit" not in statement.lower():
        statement += f" LIMIT {max_rows}"
    return warehouse.execute(statement).fetchall()


def answer(question):
    client = openai.OpenAI()
    messages = [{"role": "user", "content": question}]
    while True:
        reply = client.chat.completions.create(model="warehouse-guide", messages=messages, tools=TOOLS)
        message = reply.choices[0].message
        if not message.tool_calls:
            return message.content
        messages.append(message.to_dict())
        for call in message.tool_calls:
            rows = execute_sql(**json.loads(call.function.arguments))
            messages.append({"role": "tool", "tool_call_id": call.id, "content": json.dumps(rows)})


with amid_chores():
    print(answer("What do we store about our ferries?"))
