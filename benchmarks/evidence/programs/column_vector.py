"""A forecast comes as a column, so its difference from a flat array is a square, which fails as a mask."""

import numpy as np
from chores import chores

from agentlog import tool


@tool
def measured_load(feeder):
    load = 300.0 + 2 * np.arange(48)
    load[[9, 31]] += 140
    return load


@tool
def predict_load(feeder):
    return (301.5 + 2 * np.arange(48)).reshape(-1, 1)


def surprises(errors):
    slots = np.arange(len(errors))
    return slots[errors > 100].tolist()


chores()
misses = np.abs(measured_load("feeder-6") - predict_load("feeder-6"))
chores()
print(surprises(misses))
