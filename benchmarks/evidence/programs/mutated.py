"""The program changes what a tool returned, and then misses a key that it never had."""

from chores import chores

from agentlog import tool


@tool
def get_shipment(number):
    return {"tracking": "1Z-88410-XK", "carrier": "Northwind", "eta_days": 4}


def main():
    chores()
    shipment = get_shipment("S-2209")
    shipment["seen"] = True
    chores()
    print(shipment["eta"])


main()
