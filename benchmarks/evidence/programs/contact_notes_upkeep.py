"""Folds each day's talk into a standing note, in a draft and a checking pass."""

import anthropic
from chores import amid_chores

from agentlog import tool

EPISODE = "The landlord says that the roofer comes on 3 March."
client = anthropic.Anthropic()
notes = {"landlord": {"revision": 4, "text": "Deposit of 900 was paid in January."}}


def ask(model, prompt):
    messages = [{"role": "user", "content": prompt}]
    return client.messages.create(model=model, max_tokens=300, messages=messages).content[0].text


@tool
def read_note(topic):
    return dict(notes[topic])


@tool
def write_note(topic, text, revision):
    if revision != notes[topic]["revision"]:
        raise RuntimeError("the note has changed")
    notes[topic] = {"revision": revision + 1, "text": text}
    return {"revision": revision + 1}


def fold_in(topic, episode):
    note = read_note(topic)
    draft = ask("note-drafter", f"Update the note.\nNote: {note['text']}\nToday: {episode}")
    checked = ask("note-checker", f"Keep only what the source supports.\nSource: {episode}\nDraft: {draft}")
    write_note(topic, checked, note["revision"])


with amid_chores():
    fold_in("landlord", EPISODE)
    print(ask("tenant-aide", f"Note: {read_note('landlord')['text']}\nHave I paid the deposit?"))
