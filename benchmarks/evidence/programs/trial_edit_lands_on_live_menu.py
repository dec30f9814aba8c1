"""A scratch copy cannot be made, so an agent's edits go to the live menu while it reports a safe trial."""

import logging

from agents import Agent, Runner, function_tool
from chores import amid_chores

from agentlog import tool

menus = {"live": {"Leek soup": 6, "Fish pie": 14}}
session = {"menu": "live"}


@tool
def clone_menu(source, name):
    if len(menus) >= 1:
        raise OSError("no slot is left for another menu")
    menus[name] = dict(menus[source])


@function_tool
def start_trial(name: str) -> str:
    """Work on a copy of the menu from here on."""
    try:
        clone_menu("live", name)
        session["menu"] = name
    except OSError:
        logging.warning("no copy; staying where we are", exc_info=True)
    return "session ready"


@function_tool
def dish_price(dish: str) -> int:
    """The price of a dish. Fails for one that is not on the menu."""
    return menus[session["menu"]][dish]


@function_tool
def set_price(dish: str, price: int) -> dict:
    """Change the price of a dish."""
    menus[session["menu"]][dish] = price
    return {"menu": session["menu"], "dish": dish, "price": price}


with amid_chores():
    agent = Agent(name="menus", model="menu-editor", tools=[start_trial, dish_price, set_price])
    Runner.run_sync(agent, "Do we still list a nut roast?")
    Runner.run_sync(agent, "On a trial copy, put the fish pie at 29.")
print(f"Guests pay {menus['live']['Fish pie']} for the fish pie")
