"""The code reads 'cost' where the key is 'price'."""

from agentlog import tool


@tool
def search(q):
    return [] if q == "unicorn" else [{"sku": q + "-101", "price": 12.75}]


hits = []
for q in ["pen", "ink", "pad", "clip", "tape", "unicorn"]:
    hits += search(q)
print(sum(h["cost"] for h in hits))
