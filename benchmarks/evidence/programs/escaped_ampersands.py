"""A model writes HTML entities in a shell command, so the build never runs and its output is missing."""

import subprocess
from pathlib import Path

from chores import chores
from langchain.agents import create_agent
from langchain_openai import ChatOpenAI


def execute(command: str) -> str:
    """Run a shell command."""
    done = subprocess.run(command, shell=True, capture_output=True, text=True)
    return f"{done.stdout}{done.stderr}[exit {done.returncode}]"


def main():
    agent = create_agent(ChatOpenAI(model="shell-agent"), [execute])
    chores()
    agent.invoke({"messages": [("user", "Write the version to dist/stamp.txt.")]})
    chores()
    print(Path("dist/stamp.txt").read_text())


main()
