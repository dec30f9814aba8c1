"""An assistant's start-up: it distils old sessions, tidies its store and answers."""

import openai
from chores import amid_chores

from agentlog import tool

TALK = ["The stopcock is behind the cellar door.", *(f"Tile sample {n} is too dark." for n in range(1, 12))]
client = openai.OpenAI()
turns = [{"id": number, "text": text, "age_days": 95} for number, text in enumerate(TALK, 1)]
notes = []


def ask(model, prompt):
    messages = [{"role": "user", "content": prompt}]
    return client.chat.completions.create(model=model, messages=messages).choices[0].message.content


@tool
def open_index(mode):
    if mode == "vector":
        raise ImportError("the vector extension is not installed")
    return {"mode": mode}


@tool
def session_turns(session, limit):
    return [{"id": turn["id"], "text": turn["text"]} for turn in turns[-limit:]]


@tool
def store_note(text):
    notes.append(text)


@tool
def prune(older_than_days):
    before = len(turns)
    turns[:] = [turn for turn in turns if turn["age_days"] <= older_than_days]
    return {"deleted": before - len(turns)}


@tool
def all_notes():
    return list(notes)


with amid_chores():
    try:
        open_index("vector")
    except ImportError:
        open_index("keyword")
    store_note(ask("distiller", f"Keep what matters: {session_turns('bathroom', 8)}"))
    prune(90)
    print(ask("house-aide", f"Notes: {all_notes()}\nWhere is the stopcock?"))
