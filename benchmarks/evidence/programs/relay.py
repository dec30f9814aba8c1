"""A weight in pounds goes through two tools before a third rejects what came of it."""

from chores import ask, chores

from agentlog import tool, trace


@tool
def dose_for(weight_kg):
    return round(weight_kg * 15.0, 1)


@tool
def split_daily(total_mg, times):
    return {"each_mg": total_mg / times, "times": times}


@tool
def prescribe(schedule):
    if schedule["each_mg"] > 750:
        raise ValueError("a single dose is over the limit")


@trace
def intake():
    chores()
    return float(ask("The patient's weight, as a bare number?", "176.4"))


@trace
def plan(weight):
    total = dose_for(weight)
    chores()
    return split_daily(total, 3)


schedule = plan(intake())
prescribe(schedule)
print(round(schedule["each_mg"]))
