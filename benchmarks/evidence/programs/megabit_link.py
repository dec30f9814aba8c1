"""A link's speed in megabits is taken for megabytes, so a copy is given an eighth of the time it needs."""

import math

from chores import chores

from agentlog import tool

MARGIN = 1.5


@tool
def probe_link(site):
    return {"site": site, "mbps": 240, "latency_ms": 31}


@tool
def describe_archive(archive):
    return {"archive": archive, "mb": 54_000, "files": 1877}


@tool
def copy_archive(archive, site, deadline_s):
    needed_s = 1800
    if deadline_s < needed_s:
        raise TimeoutError(f"deadline exceeded at {deadline_s / needed_s:.0%}")
    return "copied"


def allowance(archive, site):
    return math.ceil(MARGIN * describe_archive(archive)["mb"] / probe_link(site)["mbps"])


def main():
    chores()
    deadline = allowance("scans-2030", "tromso")
    chores()
    print(copy_archive("scans-2030", "tromso", deadline))


main()
