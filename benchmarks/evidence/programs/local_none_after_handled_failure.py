"""list.sort() returns None."""

from agentlog import tool


@tool
def cache_get(key):
    raise KeyError(key)


@tool
def load_scores(team):
    return [71, 93, 58]


scores = load_scores("blue")
try:
    bonus = cache_get("bonus")
except KeyError:
    bonus = 0
ranked = scores.sort()
print(ranked[0] + bonus)
