"""The except block has a typo; the cache miss is expected."""

from agentlog import tool


@tool
def cache_read(key):
    raise FileNotFoundError(f"no cache entry {key}")


def compute(key):
    settings = {"depth": 3}
    return settings["dept"]


try:
    v = cache_read("report-7")
except FileNotFoundError:
    v = compute("report-7")
