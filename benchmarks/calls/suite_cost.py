"""What `--agentlog-calls` and snoop add to a real package's test suite, and whether its results change."""

import os
import re
import resource
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from benchmarks.calls import releases

WAYS = {
    "pytest": [],
    "no option": ["-p", "agentlog"],
    "--agentlog": ["-p", "agentlog", "--agentlog"],
    "--agentlog-calls": ["-p", "agentlog", "--agentlog", "--agentlog-calls"],
    "snoop": ["-p", "with_snoop"],
}
MOST_ROUNDS, ENOUGH_SECONDS = 5, 8
"""Each way is run again until it has had this many rounds, or this much CPU time."""
SNOOP_STOPS_AT = 1.5
"""Times the CPU time with `--agentlog-calls`, since it may need hundreds of times that."""
_RESULT = re.compile(r"^(PASSED|FAILED|ERROR|XFAIL|XPASS) (.+?)(?: - .*)?$", re.MULTILINE)
_WITH_SNOOP = """
import os, pytest, snoop

config = snoop.Config(out=open(os.devnull, "w"), color=False)

@pytest.hookimpl(wrapper=True)
def pytest_pyfunc_call(pyfuncitem):
    pyfuncitem.obj = config.snoop(depth=1000)(pyfuncitem.obj)
    return (yield)
"""


class Cost(NamedTuple):
    seconds: float
    """Of CPU: the least of the rounds."""
    results: list[tuple[str, str]]
    """Empty if it was stopped."""


def measure(package: str, version: str, ways: list[str]) -> dict[str, Cost]:
    runs: dict[str, list[Cost]] = {way: [] for way in ways}
    with tempfile.TemporaryDirectory() as scratch:
        folder = shutil.copytree(releases.release(package, version), Path(scratch, package))
        (folder / "with_snoop.py").write_text(_WITH_SNOOP)
        _run(folder, ["--collect-only"], None)  # Compiles the modules.
        for way in [each for each in ways if each != "snoop"] * MOST_ROUNDS:
            if sum(each.seconds for each in runs[way]) < ENOUGH_SECONDS:
                runs[way].append(_run(folder, WAYS[way], None))
        if "snoop" in ways:
            limit = int(SNOOP_STOPS_AT * min(runs["--agentlog-calls"]).seconds) + 1
            runs["snoop"].append(_run(folder, WAYS["snoop"], limit))
    return {way: min(costs) for way, costs in runs.items()}


def _run(folder: Path, options: list[str], limit: int | None) -> Cost:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    ran = subprocess.run(
        [sys.executable, *releases.pytest_arguments(), "-rA", "--tb=no", *options, "tests"],
        cwd=folder,
        env=os.environ | releases.variables(folder),
        preexec_fn=limit and (lambda: resource.setrlimit(resource.RLIMIT_CPU, (limit, limit))),
        capture_output=True,
        text=True,
        check=False,
    )
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return Cost(seconds, sorted(_RESULT.findall(ran.stdout)))
