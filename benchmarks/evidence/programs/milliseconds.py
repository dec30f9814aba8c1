"""A time in milliseconds is taken for seconds after the program has added to it."""

from datetime import UTC, datetime

from chores import chores

from agentlog import tool

GRACE = 3600


@tool
def last_login(user):
    return 1930000000000


def expiry(moment):
    return datetime.fromtimestamp(moment, UTC)


def main():
    chores()
    deadline = last_login("mira") + GRACE
    chores()
    print(expiry(deadline).date())


main()
