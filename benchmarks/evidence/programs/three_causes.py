"""A missing region is raised again twice, each time in more general words."""

from chores import chores

from agentlog import tool

ZONES = {"EU": 4.5, "US": 6.0}


class ShippingError(Exception):
    pass


@tool
def geocode(address):
    return {"country": "Norway", "zone": "EEA", "confidence": 0.93}


def postage(place):
    try:
        return ZONES[place["zone"]]
    except KeyError as error:
        raise ShippingError("no tariff") from error


def check_out(place, basket):
    try:
        return sum(basket) + postage(place)
    except ShippingError as error:
        raise RuntimeError("checkout failed") from error


chores()
destination = geocode("Storgata 5, Tromsø")
chores()
print(check_out(destination, [12.0, 30.5]))
