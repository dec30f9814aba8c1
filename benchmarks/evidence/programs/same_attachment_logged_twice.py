"""Two attachments have one content and so one id, and the log of the reply allows each id once."""

import hashlib
import sqlite3

import openai
from chores import amid_chores

from agentlog import tool

FILES = {"lease.txt": "Rent is due on the first.", "deposit.txt": "Two months are held."}
FILES["lease (1).txt"] = FILES["lease.txt"]
log = sqlite3.connect(":memory:")
log.execute("CREATE TABLE sent (reply TEXT, attachment TEXT, PRIMARY KEY (reply, attachment))")


@tool
def attach(name):
    return {"id": hashlib.sha256(FILES[name].encode()).hexdigest()[:10], "text": FILES[name]}


@tool
def log_attachment(reply, attachment):
    log.execute("INSERT INTO sent VALUES (?, ?)", (reply, attachment))


def ask(question, names):
    attachments = [attach(name) for name in names]
    parts = [{"type": "text", "text": text} for text in (question, *(each["text"] for each in attachments))]
    messages = [{"role": "user", "content": parts}]
    reply = openai.OpenAI().chat.completions.create(model="tenancy-reader", messages=messages)
    for each in attachments:
        log_attachment(reply.id, each["id"])
    return reply.choices[0].message.content


with amid_chores():
    print(ask("When do I pay?", list(FILES)))
