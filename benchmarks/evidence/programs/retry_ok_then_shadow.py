"""The name `list` is shadowed."""

from agentlog import tool

n = [0]


@tool
def fetch_tags(doc):
    n[0] += 1
    if n[0] < 3:
        raise TimeoutError("slow upstream")
    return ["alpha", "beta", "alpha"]


for _ in range(3):
    try:
        list = fetch_tags("D-100")
        break
    except TimeoutError:
        pass
print(list(set(list)))
