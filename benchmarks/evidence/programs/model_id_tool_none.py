"""The model writes a name rather than the id; lookup rightly returns None."""

from chores import ask

from agentlog import tool


@tool
def lookup(cid):
    return {"C-1002": {"name": "Ada"}}.get(cid)


cid = ask("Reply with only the customer id: Ada Byron (C-1002) wants a refund", "Ada Byron")
customer = lookup(cid)
print(customer["name"])
