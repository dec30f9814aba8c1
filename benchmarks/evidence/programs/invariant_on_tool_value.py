"""The tool returns a negative price, which the invariant catches."""

import agentlog
from agentlog import tool


@tool
def price(sku):
    return -19.99 if sku == "S-105" else 19.99


for i in range(100, 107):
    p = price(f"S-{i}")
    agentlog.invariant(p > 0, "shop", "the price is positive")
