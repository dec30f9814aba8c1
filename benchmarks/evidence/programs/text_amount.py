"""One row deep in a large result has its amount as text."""

from chores import chores

from agentlog import tool


@tool
def fetch_invoices(month):
    rows = [{"id": f"INV-{n}", "amount": 100.25 + n, "currency": "EUR"} for n in range(400)]
    rows[271]["amount"] = "1.204,50"
    return rows


def add_up(rows):
    total = 0
    for row in rows:
        total += row["amount"]
    return total


chores()
invoices = fetch_invoices("2031-03")
chores()
print(add_up(invoices))
