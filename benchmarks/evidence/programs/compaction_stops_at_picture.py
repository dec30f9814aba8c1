"""Compaction keeps all from a history's first picture on, so it runs again and again and frees nothing."""

import anthropic
from chores import amid_chores

from agentlog import tool

WINDOW = 1500
client = anthropic.Anthropic()


@tool
def restore_transcript(session):
    return [
        {"kind": "text", "body": "The invoice page prints badly."},
        {"kind": "picture", "body": "print-preview.png"},
        *({"kind": "text", "body": f"Tried margin {mm} mm. " + "No change. " * 20} for mm in range(8)),
    ]


@tool
def choose_cut(kinds, keep):
    cut = len(kinds) - keep
    return kinds.index("picture") if "picture" in kinds[:cut] else cut


def compact(history):
    cut = choose_cut([entry["kind"] for entry in history], keep=2)
    older = "\n".join(entry["body"] for entry in history[:cut])
    reply = client.messages.create(
        model="recap-writer", max_tokens=200, messages=[{"role": "user", "content": f"Shorten:\n{older}"}]
    )
    return [{"kind": "text", "body": reply.content[0].text}, *history[cut:]]


def make_room(history):
    for _ in range(7):
        size = sum(len(entry["body"]) for entry in history)
        if size <= WINDOW:
            return history
        history = compact(history)
    raise RuntimeError(f"{size} characters are still over the window after 7 compactions")


with amid_chores():
    make_room(restore_transcript("print-css"))
    print("ready")
