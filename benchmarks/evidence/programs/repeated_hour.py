"""The day on which the clocks go back has one hour twice, and a pivot by day and hour fails."""

import pandas as pd
from chores import chores

from agentlog import tool

CLOCKS_GO_BACK = "2031-10-26"


@tool
def hourly_usage(day):
    if day == CLOCKS_GO_BACK:
        hours = [(hour, 2) for hour in range(3)] + [(hour, 1) for hour in range(2, 24)]
    else:
        hours = [(hour, 2 if day < CLOCKS_GO_BACK else 1) for hour in range(24)]
    return [{"at": f"{day} {hour:02}:00+0{ahead}:00", "kwh": 4 + hour % 7} for hour, ahead in hours]


def heat_map(readings):
    frame = pd.DataFrame(readings)
    frame["day"] = frame["at"].str[:10]
    frame["hour"] = frame["at"].str[11:13]
    return frame.pivot(index="day", columns="hour", values="kwh")


chores()
week = [reading for day in range(22, 29) for reading in hourly_usage(f"2031-10-{day}")]
chores()
print(heat_map(week).shape)
