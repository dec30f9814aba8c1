"""Nothing raises: one reading is NaN, and the alarm that compares their mean never rings."""

from chores import chores

from agentlog import tool


@tool
def freezer_celsius(unit):
    return float("nan") if unit == "F-09" else -11.5 + int(unit[2:]) / 10


chores()
readings = [freezer_celsius(f"F-{n:02}") for n in range(14)]
chores()
print("alarm" if sum(readings) / len(readings) > -15 else "fine")
