"""A coding agent runs commands through a wrapper that tries every failed tool again."""

from chores import ask, chores

from agentlog import tool

RETRIED = (RuntimeError, TimeoutError)
rows = []


@tool
def run_command(command, wait_seconds):
    rows.extend(["north", "south", "east", "west"])  # The process goes on after the wait is over.
    raise TimeoutError(f"stopped waiting after {wait_seconds} s")


@tool
def count_rows(table):
    return len(rows)


def invoke(function, *arguments):
    for _ in range(3):
        try:
            return function(*arguments)
        except RETRIED as error:
            problem = f"tool error: {error}"
    return problem


def main():
    chores()
    command = ask("Load the four regions into the table.", "./seed.sh regions", model="shell-hand")
    outcome = invoke(run_command, command, 20)
    table = ask(f"Result: {outcome}. Which table should be checked?", "regions", model="shell-hand")
    count = invoke(count_rows, table)
    chores()
    print(f"{count} regions")


main()
