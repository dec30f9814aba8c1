"""Prints the tables of the section "Cost" in docs/benchmarks.md."""

import argparse
import platform
import tempfile
from pathlib import Path

from benchmarks import processes
from benchmarks.cost import calls, other_requests, startup

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--rounds", type=int, default=33)
rounds = parser.parse_args().rounds

print(f"\n## Cost\n\nPython {platform.python_version()}, {platform.machine()}, {rounds} rounds; CPU in ms.")
processes.stay_on_one_core()
with tempfile.TemporaryDirectory() as folder:
    calls.report(Path(folder), rounds)
    other_requests.report()
    startup.report(Path(folder) / "startup", rounds)
