"""The model writes an id with a trailing space, so one lookup in forty finds nothing."""

import json

from chores import ask, chores

from agentlog import tool

CUSTOMERS = {f"C-{1000 + n}": {"name": f"Customer {n}", "tier": "gold"} for n in range(40)}


@tool
def lookup(customer_id):
    return CUSTOMERS.get(customer_id)


def greet(customer):
    return "Dear " + customer["name"]


def main():
    found = []
    for n in range(40):
        reply = ask(f"Whose ticket is #{n}?", json.dumps({"id": f"C-{1000 + n}" + " " * (n == 2)}))
        found.append(lookup(json.loads(reply)["id"]))
        chores(12)
    return [greet(customer) for customer in found]


chores()
print(main()[2])
