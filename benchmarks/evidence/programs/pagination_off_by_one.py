"""The code indexes one past the end after full pagination."""

from agentlog import tool


@tool
def page(n):
    items = [f"row-{n}{i}" for i in range(3)] if n < 6 else []
    return {"items": items, "has_more": n < 6}


rows, n = [], 0
while True:
    p = page(n)
    rows += p["items"]
    n += 1
    if not p["has_more"]:
        break
print(rows[len(rows)])
