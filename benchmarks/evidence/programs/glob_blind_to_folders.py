"""A glob tool finds nothing for a pattern with a folder in it, and the agent creates a file that exists."""

from fnmatch import fnmatch
from pathlib import Path

from chores import amid_chores, ask

from agentlog import tool

ROOT = Path("journal")


@tool
def find_paths(pattern):
    files = [path.relative_to(ROOT) for path in ROOT.rglob("*.md")]
    return [path.as_posix() for path in files if fnmatch(path.name, pattern)]


@tool
def create_note(path, text):
    with (ROOT / path).open("x") as file:
        file.write(text)
    return "created"


@tool
def append_note(path, text):
    with (ROOT / path).open("a") as file:
        file.write(text)
    return "appended"


def note_down(text):
    path = ask("Where does the note for week 19 belong?", "weeks/19.md", "notes-agent")
    found = find_paths(path)
    action = ask(
        f"The search gave {found}. Create or append?", "append" if found else "create", "notes-agent"
    )
    return {"create": create_note, "append": append_note}[action](path, text)


(ROOT / "weeks").mkdir(parents=True, exist_ok=True)
(ROOT / "weeks/19.md").write_text("Sowed the beans.\n")
with amid_chores():
    print(note_down("Netted the currants.\n"))
