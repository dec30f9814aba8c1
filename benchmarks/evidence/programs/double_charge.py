"""Nothing raises: a charge times out after it went through, and is retried under a new key."""

import itertools

from chores import chores

from agentlog import tool

LEDGER = []
_keys = itertools.count(7001)


@tool
def charge(card, amount, idempotency_key):
    LEDGER.append(amount)
    if len(LEDGER) == 1:
        raise TimeoutError("no answer from the gateway")
    return {"charged": amount}


def pay(card, amount):
    for _ in range(3):
        try:
            return charge(card, amount, f"idem-{next(_keys)}")
        except TimeoutError:
            continue
    return None


chores()
pay("card_5521", 64.5)
chores()
print(sum(LEDGER))
