"""Messages saved in one batch share a time, so the store gives a tool's result before its call."""

import json
import sqlite3

import anthropic
from chores import amid_chores

from agentlog import tool

TOOLS = [{"name": "pick_seat", "input_schema": {"type": "object"}}]
client = anthropic.Anthropic()
db = sqlite3.connect(":memory:")
db.execute("create table thread (created, body)")


@tool
def save_batch(messages, created):
    db.executemany("insert into thread values (?, ?)", [(created, json.dumps(each)) for each in messages])


@tool
def load_thread(last):
    rows = db.execute("select body from thread order by created desc limit ?", [last]).fetchall()
    return [json.loads(body) for (body,) in reversed(rows)]


def respond():
    return client.messages.create(model="box-office", max_tokens=300, messages=load_thread(20), tools=TOOLS)


with amid_chores():
    save_batch([{"role": "user", "content": "Let me choose a seat for the matinee."}], "14:02:10")
    use = respond().content[-1]
    picked = {"type": "tool_result", "tool_use_id": use.id, "content": "Row F, seat 9"}
    from_browser = [{"role": "assistant", "content": [use.to_dict()]}, {"role": "user", "content": [picked]}]
    save_batch(from_browser, "14:02:31")
    print(respond().content[0].text)
