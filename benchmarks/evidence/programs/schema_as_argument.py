"""A model copies an argument's schema in place of its value, and the dict is used as a key."""

import json
from collections import Counter

from chores import ask, chores

CALLS = [
    {"coworker": "Writer", "task": "Draft the notice"},
    {"coworker": {"description": "Chief Engineer", "type": "str"}, "task": "Check the figures"},
]


def count_delegation(delegations, arguments):
    delegations[arguments["coworker"]] += 1


def main():
    chores()
    replies = [ask("Delegate the next task.", json.dumps(call), "crew-manager") for call in CALLS]
    chores()
    delegations = Counter()
    for reply in replies:
        count_delegation(delegations, json.loads(reply))
    print(delegations)


main()
