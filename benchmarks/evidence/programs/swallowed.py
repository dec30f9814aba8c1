"""A tool's failure is caught and replaced by an empty list, which fails later."""

from chores import chores

from agentlog import tool


@tool
def list_replicas(cluster):
    raise PermissionError(f"role 'reader' may not list {cluster}")


def pick(replicas):
    return replicas[0]


def main():
    chores()
    try:
        replicas = list_replicas("orders-db")
    except OSError:
        replicas = []
    chores()
    print(pick(replicas))


main()
