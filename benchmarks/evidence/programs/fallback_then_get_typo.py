"""dict.get has a typo; primary failure was handled by fallback."""

from agentlog import tool


@tool
def primary_rate(cur):
    raise TimeoutError("primary timed out")


@tool
def backup_rate(cur):
    return {"rate": 1.0873}


try:
    r = primary_rate("EUR")
except TimeoutError:
    r = backup_rate("EUR")
print(250 * r.get("Rate"))
