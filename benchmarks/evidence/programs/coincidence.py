"""The values on the failing line are the program's own, though many steps returned equal ones."""

from chores import chores

from agentlog import tool


@tool
def notify_owner(account):
    pass


def settle(account, depths):
    notify_owner(account)
    owner, retries, ready, level = {}.get(account), 3, True, 4.2
    for size in depths:
        if ready and size > 160:
            return owner.name * retries * size * level
    return None


chores(1200)
print(settle("acct-7781", range(150, 170)))
