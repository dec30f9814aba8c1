"""A stale constant names a region which the tool rightly refuses."""

from agentlog import tool

REGION = "eu-west"


@tool
def list_servers(region):
    if region not in ("eu-west-1", "us-east-1"):
        raise ValueError(f"unknown region {region!r}; use eu-west-1 or us-east-1")
    return ["a", "b"]


print(list_servers(REGION))
