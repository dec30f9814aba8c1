"""One supplier quotes in cents; the total, computed by the program, breaks a limit."""

from chores import chores

from agentlog import tool


@tool
def quote(sku):
    price = 12.5 + int(sku[-2:]) / 4
    return {"sku": sku, "price": price * 100 if sku == "SKU-13" else price}


def checkout(total, limit):
    assert total <= limit, "order is over the spending limit"


def main():
    chores()
    total = sum(quote(f"SKU-{n:02}")["price"] for n in range(25))
    chores()
    checkout(total, limit=1000)
    print(total)


main()
