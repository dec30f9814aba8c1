"""An env var is unset; the cache miss is normal."""

import os

from agentlog import tool


@tool
def cache_get(key):
    return None


@tool
def build_path(key):
    return "/reports/" + key


cached = cache_get("q3-sales")
base = os.environ.get("REPORT_HOST")
url = cached or base.rstrip("/") + build_path("q3-sales")
