"""GeoJSON gives the longitude first, and the program reads it as the latitude."""

from chores import ask, chores

from agentlog import tool


@tool
def locate(address):
    return {"type": "Point", "coordinates": [10.7387, 59.9133]}


@tool
def book_courier(lat, lon, parcels):
    if not (58 < lat < 64 and 5 < lon < 13):
        raise ValueError("the pickup is outside the service area")
    return f"courier booked for {parcels} parcels"


def pickup_point(message):
    address = ask(f"Give only the pickup address: {message}", "Karl Johans gate 22, Oslo", "dispatcher")
    lat, lon = locate(address)["coordinates"]
    return {"lat": lat, "lon": lon}


chores()
point = pickup_point("Three parcels are waiting at Karl Johans gate 22 here in Oslo.")
chores()
print(book_courier(**point, parcels=3))
