"""Runs the measured programs, each in a clean environment."""

import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parent.parent


class Finished(NamedTuple):
    output: str
    cpu_seconds: float
    peak_megabytes: float


def environment(folder: Path, **variables: str) -> dict[str, str]:
    """None of the user's variables, so that no key, endpoint or setting takes part."""
    return {
        "PATH": os.environ["PATH"],
        "HOME": str(folder),
        "PYTHONPATH": str(ROOT),
        "PYTHONHASHSEED": "0",
        "AGENTLOG_DIR": str(folder / ".agentlog"),
        **variables,
    }


def stay_on_one_core() -> None:
    """Children inherit this, so that rounds which are compared have met the same core."""
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})


def run_python(folder: Path, *arguments: str, exit_code: int = 0, **variables: str) -> Finished:
    folder.mkdir(parents=True, exist_ok=True)
    with subprocess.Popen(
        [sys.executable, *arguments],
        cwd=folder,
        env=environment(folder, **variables),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as child:
        assert child.stdout is not None
        output = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode != exit_code:
        raise RuntimeError(f"{arguments} ended with {child.returncode}:\n{output}")
    return Finished(output, usage.ru_utime + usage.ru_stime, _megabytes(usage.ru_maxrss))


def own_peak_megabytes() -> float:
    """Not `ru_maxrss`, which starts at the parent's peak, and so hides all growth below that."""
    return _megabytes(int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]))


def _megabytes(kibibytes: int) -> float:
    return kibibytes * 1024 / 1e6
