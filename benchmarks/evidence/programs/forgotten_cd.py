"""Each command gets a new shell, so an agent's change of directory is gone by its next command."""

import subprocess
from pathlib import Path

from chores import amid_chores, ask

from agentlog import tool


@tool
def execute_command(command):
    done = subprocess.run(command, shell=True, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(done.stderr.strip())
    return done.stdout.strip()


def main():
    Path("storefront").mkdir(exist_ok=True)
    Path("storefront/VERSION").write_text("4.12.0\n")
    with amid_chores():
        seen = "Which version is the storefront at?"
        for command in ("ls -d */", "cd storefront && ls", "cat VERSION"):
            seen = execute_command(ask(f"{seen}\nYour next command?", command, "sandbox-agent"))
    print(seen)


main()
