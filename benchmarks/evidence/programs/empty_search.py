"""A filter that the model wrote matches nothing, and a mean of no rows is taken."""

from chores import ask, chores

from agentlog import tool


@tool
def query_orders(status):
    return [19.5, 42.0, 7.25] if status == "shipped" else []


def mean(amounts):
    return sum(amounts) / len(amounts)


def main():
    chores()
    rows = query_orders(ask("Which status means sent?", "SHIPPED_OK", model="analyst"))
    chores()
    return mean(rows)


print(round(main(), 2))
