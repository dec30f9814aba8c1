"""Nothing raises: the model drops the country, and the forecast is for another Cambridge."""

from chores import ask, chores

from agentlog import tool


@tool
def find_place(name):
    return {"label": f"{name}, Massachusetts", "place_id": "us-ma-0217"}


@tool
def forecast(place_id):
    return {"high": -6, "sky": "snow"}


chores()
name = ask("Name the town in: Do I need a coat in Cambridge, England?", "Cambridge")
chores(30)
place = find_place(name)
chores(30)
weather = forecast(place["place_id"])
print(ask(f"Advise on a coat, given {weather}.", "Yes, and boots: expect snow."))
chores()
