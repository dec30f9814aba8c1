"""Nothing raises: one row of forty is in yen, and is added to the euros."""

from chores import chores

from agentlog import tool


@tool
def fetch_expenses(team):
    rows = [{"id": f"EX-{300 + n}", "amount": 40 + 7 * n, "currency": "EUR"} for n in range(40)]
    rows[26] |= {"amount": 980, "currency": "JPY"}
    return rows


chores()
total = sum(row["amount"] for row in fetch_expenses("field sales"))
chores()
print(total)
