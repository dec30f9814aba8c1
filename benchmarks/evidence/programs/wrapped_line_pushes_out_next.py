"""An agent that reads a runbook page by page and carries it out."""

import textwrap

from chores import amid_chores
from langchain.agents import create_agent
from langchain_openai import ChatOpenAI

RUNBOOK = [
    "Boiler restart",
    "Parts: " + ", ".join(f"gasket {number}" for number in range(200, 222)),
    "First open valve V-31.",
    "Light the burner.",
]
opened = set()


def read_runbook(offset: int, limit: int) -> str:
    """Read some lines of the runbook."""
    rows = [row for line in RUNBOOK[offset : offset + limit] for row in textwrap.wrap(line, 100)]
    return "\n".join(rows[:limit])


def open_valve(valve: str) -> str:
    """Open a valve."""
    opened.add(valve)
    return "open"


def light_burner() -> str:
    """Light the burner."""
    if not opened:
        raise RuntimeError("the burner locked out: no water flow")
    return "lit"


def main():
    agent = create_agent(ChatOpenAI(model="plant-operator"), [read_runbook, open_valve, light_burner])
    with amid_chores():
        print(agent.invoke({"messages": [("user", "Restart the boiler.")]})["messages"][-1].content)


main()
