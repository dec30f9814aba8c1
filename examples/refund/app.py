"""An agent that refunds the wrong amount and ends normally. With `--careful`, its model gets it right.

The model's replies are fixed, so that this needs no key.
"""

import json
import sys

import agentlog

agentlog.enable()


@agentlog.tool
def get_order(order):
    return {"order": order, "items": [{"name": "kettle", "price": 49.5}, {"name": "oven", "price": 1200.0}]}


@agentlog.tool
def refund(order, amount, card):
    return "refunded"


amount, card = (49.5, "visa-881") if "--careful" in sys.argv else (1200, "visa-4471")
messages = [{"role": "user", "content": "The kettle of order W-17 leaks. Refund it to my card visa-881."}]
for tool, args in (
    (get_order, {"order": "W-17"}),
    (refund, {"order": "W-17", "amount": amount, "card": card}),
):
    with agentlog.llm_call("small-model", messages) as call:
        call["response"] = reply = json.dumps({"tool": tool.__name__, "args": args})
    messages += [
        {"role": "assistant", "content": reply},
        {"role": "user", "content": json.dumps(tool(**args))},
    ]
print("Your refund is on its way.")
