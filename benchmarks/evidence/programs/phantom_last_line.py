"""A read tool counts a line after the file's last newline, and offers an offset that it then refuses."""

import re
from pathlib import Path

from chores import amid_chores, ask

from agentlog import tool

HOSTS = ["ash", "birch", "cedar", "elm", "fir", "oak", "pine", "yew"]


@tool
def read_lines(path, offset, limit=4):
    text = Path(path).read_text()
    lines, total = text.splitlines(), len(text.split("\n"))
    if offset > len(lines):
        raise IndexError(f"offset {offset} is past the end of {path}")
    shown = "\n".join(lines[offset - 1 : offset - 1 + limit])
    if offset + limit <= total:
        return f"{shown}\n[{total} lines in all; go on at offset {offset + limit}]"
    return shown


def read_whole(path):
    seen = f"Read all of {path}; go on at offset 1"
    while hint := re.search(r"offset (\d+)", seen):
        seen = read_lines(path, int(ask(f"{seen}\nWhich offset next?", hint[1], "file-reader")))
    return "read to the end"


Path("hosts.txt").write_text("".join(f"{name}.lan\n" for name in HOSTS))
with amid_chores():
    print(read_whole("hosts.txt"))
