"""Nothing raises: a tool that promises a number joins two texts, and nothing checks what it returns."""

import csv

from chores import amid_chores
from pydantic_ai import Agent
from pydantic_ai.models.openai import OpenAIChatModel

SHEET = ["trail,morning,afternoon", "Beacon Ridge,46,27", "Otter Weir,18,52"]
agent = Agent(OpenAIChatModel("park-ranger"), name="ranger")


@agent.tool_plain
def list_trails() -> list[str]:
    """Name the trails that have a counter."""
    return [row["trail"] for row in csv.DictReader(SHEET)]


@agent.tool_plain
def walkers_today(trail: str) -> int:
    """Count a trail's walkers over the whole day."""
    row = next(row for row in csv.DictReader(SHEET) if row["trail"] == trail)
    return row["morning"] + row["afternoon"]


def main():
    with amid_chores():
        print(agent.run_sync("How many walked the ridge today?").output)


main()
