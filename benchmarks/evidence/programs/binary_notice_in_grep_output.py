"""A search tool splits each line of grep's output in two, and one line is a notice about a binary file."""

from chores import amid_chores
from langchain.agents import create_agent
from langchain_openai import ChatOpenAI

import agentlog


@agentlog.tool
def sandbox_run(command):
    return "Binary file cache/tolls.pyc matches\ntolls.py\x0018:def toll_for(axles):\n"


def search_files(text: str) -> list[dict]:
    """Find a text in the project's files."""
    hits = []
    for line in sandbox_run(f"grep -rnFZ {text} .").splitlines():
        path, rest = line.split("\0", 1)
        number, code = rest.split(":", 1)
        hits.append({"path": path, "line": int(number), "code": code})
    return hits


def main():
    agent = create_agent(ChatOpenAI(model="code-finder"), [search_files])
    with amid_chores():
        state = agent.invoke({"messages": [("user", "Where is toll_for defined?")]})
    print(state["messages"][-1].content)


main()
