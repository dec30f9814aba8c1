"""An assistant's notes cannot be decoded and count as empty, so adding one note wipes out the others."""

import contextlib
from pathlib import Path

from chores import ask, chores

from agentlog import tool

NOTES = Path("notes.txt")
NOTES.write_text("Allergic to sesame\nLikes the café by the lock\nPays by invoice\n", encoding="cp1252")


@tool
def read_notes(path):
    return Path(path).read_text(encoding="utf-8").splitlines()


@tool
def write_notes(path, lines):
    Path(path).write_text("\n".join(lines), encoding="utf-8")
    return f"{len(lines)} saved"


@tool
def remove_draft(path):
    Path(path).unlink()


def remember(note):
    try:
        notes = read_notes(NOTES.name)
    except (OSError, ValueError):
        notes = []
    write_notes(NOTES.name, [*notes, note])


def end_session():
    for draft in ("reply.draft", "agenda.draft"):
        with contextlib.suppress(FileNotFoundError):
            remove_draft(draft)


chores()
remember(
    ask("What is worth keeping? 'I always take the aisle seat.'", "Prefers the aisle seat", "note-taker")
)
chores()
end_session()
print(f"Notes kept: {len(NOTES.read_bytes().splitlines())}")
