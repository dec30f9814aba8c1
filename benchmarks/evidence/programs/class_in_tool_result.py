"""A tool's result has a class in it, and the run fails later, while the next request is being built."""

from chores import amid_chores
from pydantic_ai import Agent
from pydantic_ai.models.openai import OpenAIChatModel

ROWS = [{"berth": "B7", "depth": 11.5}, {"berth": "C2", "depth": 8.0}]


def count_rows(table: str) -> int:
    """Count a table's rows."""
    return len(ROWS)


def column_types(table: str) -> dict:
    """Give the type of each column."""
    return {column: type(value) for column, value in ROWS[0].items()}


def main():
    agent = Agent(OpenAIChatModel("table-guide"), tools=[count_rows, column_types])
    with amid_chores():
        print(agent.run_sync("Describe the table of berths.").output)


main()
