"""Nothing raises: one rate in forty is None, and is quietly taken as zero."""

from chores import chores

from agentlog import tool


@tool
def tax_rate(region):
    return None if region == "region-23" else 0.19


chores()
print(sum(100 * (tax_rate(f"region-{n}") or 0) for n in range(40)))
chores()
