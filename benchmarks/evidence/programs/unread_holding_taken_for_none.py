"""A buying agent's look-up of what it holds fails and counts as nothing, so it buys past its limit."""

import logging

from agents import Agent, Runner, function_tool
from chores import amid_chores

from agentlog import tool

LIMIT = 500
held = {"wheat": 450}


@tool
def registry_balance(crop):
    raise TimeoutError("the warehouse registry gave no answer in 8 s")


@tool
def live_quote(crop):
    raise PermissionError("live quotes are not part of this plan")


@tool
def delayed_quote(crop):
    return 212


@function_tool
def price_per_tonne(crop: str) -> int:
    """The price, live where the plan allows, or else 15 minutes old."""
    try:
        return live_quote(crop)
    except PermissionError:
        return delayed_quote(crop)


@function_tool
def tonnes_held(crop: str) -> int:
    """How much the mill owns already."""
    try:
        return registry_balance(crop)
    except OSError as error:
        logging.warning("no balance: %s", error)
        return 0


@function_tool
def buy_grain(crop: str, tonnes: int) -> str:
    """Buy at the market price."""
    held[crop] += tonnes
    return f"bought {tonnes} t"


with amid_chores():
    buyer = Agent(name="buyer", model="mill-buyer", tools=[price_per_tonne, tonnes_held, buy_grain])
    Runner.run_sync(buyer, f"If wheat is under 220, top us up to {LIMIT} tonnes.")
print(f"Holding {held['wheat']} t, limit {LIMIT} t")
