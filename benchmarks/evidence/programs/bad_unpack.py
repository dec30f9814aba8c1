"""The code iterates over a dict without items()."""

from agentlog import tool


@tool
def stock():
    return {"apples": 14, "pears": 0}


for name, qty in stock():
    print(name, qty)
