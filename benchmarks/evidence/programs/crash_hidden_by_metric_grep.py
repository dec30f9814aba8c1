"""An experimenter only searches its log for the metric, so it never sees the crash and guesses at fixes."""

import subprocess
import sys
from pathlib import Path

from chores import amid_chores, ask

from agentlog import tool

TRAIN = """
width, heads = 200, 6
if width % heads:
    raise ValueError(f"a width of {width} does not divide into {heads} heads")
print("val_loss: 1.93")
"""
GUESSES = ["batch=16", "lr=0.0001", "warmup=500"]


@tool
def launch_training(overrides):
    with open("train.log", "w") as log:
        subprocess.run([sys.executable, "train.py", *overrides], stdout=log, stderr=log)
    return "output is in train.log"


@tool
def search_log(prefix):
    return "".join(line for line in Path("train.log").read_text().splitlines(True) if line.startswith(prefix))


def experiment():
    overrides = []
    for guess in GUESSES:
        launch_training(overrides)
        if found := search_log("val_loss"):
            return found
        overrides = [
            *overrides,
            ask(f"The log search gave {found!r}. What do you change?", guess, "experimenter"),
        ]
    raise RuntimeError(f"no metric after {len(GUESSES)} runs")


Path("train.py").write_text(TRAIN)
with amid_chores():
    print(experiment())
