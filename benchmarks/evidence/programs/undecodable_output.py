"""A command prints a byte that is not UTF-8, and the shell tool decodes strictly."""

import subprocess
from pathlib import Path

from chores import amid_chores, ask

from agentlog import tool


@tool
def bash(command):
    return subprocess.run(command, shell=True, capture_output=True, text=True).stdout


def main():
    Path("AUTHORS").write_bytes("Ren\xe9 Vidal\n".encode("latin-1"))
    with amid_chores():
        seen = "Who wrote this project?"
        for command in ("ls AUTHORS", "wc -l AUTHORS", "cat AUTHORS"):
            seen = bash(ask(f"Next command? {seen}", command, "terminal-agent"))
    print(seen)


main()
