"""Nothing raises: only the first page of a listing is added up."""

from chores import chores

from agentlog import tool

PAYMENTS = [{"id": f"pay_{number:04}", "amount": 20 + number % 9} for number in range(130)]


@tool
def list_payments(month, offset=0):
    page = PAYMENTS[offset : offset + 100]
    return {"data": page, "has_more": offset + 100 < len(PAYMENTS)}


@tool
def post_total(month, total):
    return "posted"


chores()
total = sum(payment["amount"] for payment in list_payments("2031-02")["data"])
chores()
post_total("2031-02", total)
print(total)
