"""One cell of a CSV file makes its whole column text, and a mean of it fails."""

import io

import pandas as pd
from chores import chores

from agentlog import tool


@tool
def download(report):
    return "city,rain_mm\nBergen,240\nCork,110\nLille,trace\nTurin,70\n"


def mean_rain(frame):
    return frame["rain_mm"].mean()


chores()
weather = pd.read_csv(io.StringIO(download("rainfall-may")))
chores()
print(mean_rain(weather))
