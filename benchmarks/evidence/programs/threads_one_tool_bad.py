"""geocode returns a string error for one address."""

from concurrent.futures import ThreadPoolExecutor

from agentlog import tool


@tool
def geocode(a):
    return "ERROR: quota exceeded" if a == "Oslo" else {"lat": 60.1 + len(a), "lon": 5.3}


@tool
def alerts(a):
    return []


def work(a):
    alerts(a)
    return geocode(a)["lat"]


with ThreadPoolExecutor(3) as ex:
    print(list(ex.map(work, ["Bergen", "Paris", "Rome", "Oslo", "Lisbon", "Madrid"])))
