"""The counter is never incremented."""

from agentlog import tool


@tool
def reviews(p):
    return [] if p == "p-6" else [4, 5, 3]


total = count = 0
for p in ["p-1", "p-2", "p-3", "p-4", "p-5", "p-6"]:
    rs = reviews(p)
    total += sum(rs)
print(total / count)
