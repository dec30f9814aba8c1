"""get_price returns text; an empty coupon list is normal."""

from agentlog import tool


@tool
def coupons(u):
    return [] if u == 4 else ["SAVE5"]


@tool
def get_price(sku):
    return "N/A"


cs = [coupons(u) for u in range(5)]
price = get_price("S-100")
print(price - 5 * len(cs[-1]))
