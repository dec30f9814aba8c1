"""A worker fills in the details of each document in its inbox. Saving them takes it out of the inbox."""

import contextlib
import datetime
import json

import openai
from chores import amid_chores

from agentlog import tool

inbox = {418: "Boiler service certificate, issued end of February 2031."}


@tool
def waiting_documents():
    return [{"id": number, "text": text} for number, text in inbox.items()]


@tool
def save_details(document, title, issued):
    try:
        datetime.date.fromisoformat(issued)
    except ValueError:
        raise RuntimeError("400 from the archive: issued is not a valid date") from None
    del inbox[document]


def work(polls):
    client = openai.OpenAI()
    for _ in range(polls):
        for document in waiting_documents():
            messages = [{"role": "user", "content": f"Give title and issued as JSON: {document['text']}"}]
            reply = client.chat.completions.create(model="detail-filler", messages=messages)
            with contextlib.suppress(RuntimeError):
                save_details(document["id"], **json.loads(reply.choices[0].message.content))


with amid_chores():
    work(polls=8)
    print(f"{len(inbox)} left in the inbox")
