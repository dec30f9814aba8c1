"""Written by `agentlog make-test`. It needs agentlog, but no model, key or network.

The program runs on the recording beside this file, which answers its model calls and wrapped tools.
A tool whose code has changed since then runs for real, and so does one that LIVE_TOOLS names.
"""

import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
PROJECT = HERE
COMMAND = [sys.executable, "app.py"]
RECORDING = HERE / "test_limit.recording.json"
LIVE_TOOLS = []
DIVERGED = 3


def test_no_type_error():
    # The recorded run failed with TypeError: can only concatenate str (not "int") to str
    # in <module> (app.py)
    options = ["--test", str(RECORDING), *(f"--live-tool={name}" for name in LIVE_TOOLS)]
    replay = [sys.executable, "-m", "agentlog", "replay", *options, "--", *COMMAND]

    run = subprocess.run(replay, cwd=PROJECT, capture_output=True, text=True, errors="replace")

    print(run.stdout)
    if run.returncode == DIVERGED:
        advice = "If the change is meant, record the program again and rerun agentlog make-test."
        pytest.fail(f"The program diverged from the recording. {advice}\n{run.stderr}", pytrace=False)
    if run.returncode != 0:
        pytest.fail(f"The program fails on the recording.\n{run.stderr}", pytrace=False)
