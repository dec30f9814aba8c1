"""An eval of an agent that quotes shipping for 40 parcels. PROMPT=units selects a second version."""

import os
from concurrent.futures import ThreadPoolExecutor

import agentlog

KILOS = {number: 2 + number * 7 % 19 for number in range(40)}
IMPORTED = (6, 17, 23, 38)


@agentlog.tool
def get_parcel(number):
    if number == 12:
        raise TimeoutError("the depot did not answer")
    if number in IMPORTED:
        return {"weight": round(KILOS[number] * 2.2), "unit": "lb", "fragile": False}
    return {"weight": KILOS[number], "unit": "kg", "fragile": number in (3, 14, 25, 31, 36)}


def model(parcel):
    """Stands in for a model, so that the example needs no key."""
    if os.environ.get("PROMPT") != "units":
        return f"{parcel['weight'] * 3} euros"
    if parcel["fragile"]:
        return "Please ask at the desk"
    return f"{round(parcel['weight'] / (2.2 if parcel['unit'] == 'lb' else 1)) * 3} euros"


def quote(number):
    try:
        parcel = get_parcel(number)
    except TimeoutError:
        return "No quote"
    with agentlog.llm_call("stand-in", f"Quote 3 euros a kilo for {parcel}") as call:
        call["response"] = model(parcel)
    return call["response"]


def run_task(number):
    with agentlog.session("quotes", f"parcel-{number}"):
        answer, expected = quote(number), f"{KILOS[number] * 3} euros"
        agentlog.outcome(answer == expected, expected=expected, got=answer)
        return answer == expected


with ThreadPoolExecutor(int(os.environ.get("THREADS", "1"))) as pool:
    print(sum(pool.map(run_task, KILOS)), "of", len(KILOS), "passed")
