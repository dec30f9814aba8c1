"""An XML gateway gives an order's only line as an object, not as a list, so the loop runs over its keys."""

from chores import chores

from agentlog import tool


@tool
def get_order(number):
    count = 1 if number == "PO-3317" else 2 + int(number[-1]) % 2
    lines = [{"sku": f"BRK-{210 + place}", "quantity": 2 + place} for place in range(count)]
    return {"number": number, "lines": {"line": lines if count > 1 else lines[0]}}


def units_in(order):
    units = 0
    for line in order["lines"]["line"]:
        units += line["quantity"]
    return units


chores()
orders = [get_order(f"PO-{number}") for number in range(3310, 3322)]
chores()
print(sum(units_in(order) for order in orders))
