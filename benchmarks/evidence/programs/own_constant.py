"""The limit that is broken is the program's own constant, which an unrelated step also returned."""

from chores import chores

from agentlog import tool

MAX_ROWS = 2750


@tool
def free_disk_mb(volume):
    return 2750


@tool
def count_matches(query):
    return 48113


def export(rows, cap=MAX_ROWS):
    if rows > cap:
        raise OverflowError("too many rows to export")


def main():
    matches = count_matches("status:*")
    free_disk_mb("/var/spool")
    chores()
    export(matches)


chores()
main()
