"""In a thread pool, a path that the program builds from a tool's answer does not exist."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from chores import chores

from agentlog import tool


@tool
def latest_export(team):
    return "exports-2031-13"


def count_rows(folder):
    return len((Path(folder) / "rows.csv").read_text().splitlines())


def main():
    chores()
    folder = f"data/{latest_export('growth')}"
    chores()
    with ThreadPoolExecutor() as pool:
        print(pool.submit(count_rows, folder).result())


main()
