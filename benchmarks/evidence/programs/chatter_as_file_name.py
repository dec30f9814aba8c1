"""A model wraps the file name that it was asked for in chatter, and the whole reply is used as the name."""

from pathlib import Path

from chores import amid_chores, ask

from agentlog import tool

FILES = {"scan1.txt": "Lease of garage 4", "export7.txt": "03/11 14.2 mm; 04/11 0.6 mm"}
REPLIES = {
    "scan1.txt": "garage-lease",
    "export7.txt": "Sure! A fitting name would be:\n\n`november-rainfall`\n\nIt covers the mm/day readings.",
}


@tool
def read_start(path):
    return Path(path).read_text()[:200]


@tool
def rename_file(path, name):
    return str(Path(path).rename(name + Path(path).suffix))


def main():
    for path, text in FILES.items():
        Path(path).write_text(text)
    renamed = []
    with amid_chores():
        for path in FILES:
            name = ask(f"Give only a file name for this:\n{read_start(path)}", REPLIES[path], "file-namer")
            renamed.append(rename_file(path, name.strip()))
    print(renamed)


main()
