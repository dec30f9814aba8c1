"""Nothing raises: one station reports in Fahrenheit, says so, and is taken for the warmest."""

from chores import chores

from agentlog import tool

STATIONS = {"Lyon": 21, "Graz": 19, "Bonn": 17, "Reno": 59, "Pisa": 26, "Gent": 16, "Brno": 18, "Faro": 24}


@tool
def observe(station):
    return {"degrees": STATIONS[station], "unit": "F" if station == "Reno" else "C"}


chores()
warmest = max(STATIONS, key=lambda station: observe(station)["degrees"])
chores()
print(warmest)
