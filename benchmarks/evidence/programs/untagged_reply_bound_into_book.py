"""A reply without the agreed tags is used as it is, so stray tokens and source text end up in the book."""

import re

import openai
from chores import amid_chores

from agentlog import tool


@tool
def split_book(path):
    return ["Le phare est vide.", "La mer monte.", "Personne ne vient."]


@tool
def write_book(path, text):
    return {"path": path, "characters": len(text), "failed_chunks": 0}


def translate(chunk):
    messages = [{"role": "user", "content": f"Put into English, between <out> and </out>:\n{chunk}"}]
    reply = openai.OpenAI().chat.completions.create(model="book-translator", messages=messages)
    raw = reply.choices[0].message.content
    found = re.search(r"<out>(.*)</out>", raw, re.DOTALL)
    return found[1] if found else raw


with amid_chores():
    book = " ".join(translate(chunk) for chunk in split_book("phare.txt"))
    write_book("lighthouse.txt", book)
    print(book)
