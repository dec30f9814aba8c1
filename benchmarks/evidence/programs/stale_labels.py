"""The local routing table lacks a label which the prompt offers."""

from chores import ask

QUEUES = {"billing": 1, "shipping": 2}
for t, r in [("charged twice", "billing"), ("where is it", "shipping"), ("want money back", "refund")]:
    label = ask(f"Classify as billing, shipping or refund: {t}", r)
    print(QUEUES[label])
