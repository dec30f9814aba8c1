"""Nothing raises: one supplier of sixty writes its date day first, and sorts as the earliest."""

from concurrent.futures import ThreadPoolExecutor

from chores import chores

from agentlog import tool


@tool
def delivery_date(supplier):
    number = int(supplier[-2:])
    return "19.11.2031" if number == 37 else f"2031-{number % 6 + 4:02}-{number % 27 + 1:02}"


suppliers = [f"supplier-{number:02}" for number in range(60)]
chores()
with ThreadPoolExecutor(4) as pool:
    dates = dict(zip(suppliers, pool.map(delivery_date, suppliers), strict=True))
chores()
print(min(dates, key=dates.get))
