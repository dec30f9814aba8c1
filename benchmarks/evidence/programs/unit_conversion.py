"""The code multiplies cents by 100 instead of dividing."""

from agentlog import tool


@tool
def invoice(i):
    return {"id": i, "total_cents": 45990}


@tool
def charge(amount_eur):
    if amount_eur > 10000:
        raise ValueError(f"amount {amount_eur} over limit")
    return "ok"


inv = invoice("INV-2211")
charge(inv["total_cents"] * 100)
