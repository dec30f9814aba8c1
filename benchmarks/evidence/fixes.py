"""Asks `agentlog fix` for a patch, applies it to a copy, and runs that against the stated right result."""

from __future__ import annotations

import json
import shutil
import subprocess
import tempfile
from pathlib import Path

from benchmarks.evidence.cases import Case
from benchmarks.evidence.runs import python

OUTCOMES = ("mended", "declined", "wrong: still fails", "wrong: runs to a wrong result")


def outcome(name: str, case: Case, recorded: Path) -> str:
    patch = json.loads(python(["-m", "agentlog", "fix", "--json"], case, recorded).stdout)["code"]
    if not patch:
        return "declined"
    (recorded / "fix.patch").write_text(patch)
    with tempfile.TemporaryDirectory() as copy:
        for file in recorded.glob("*.py"):
            shutil.copy(file, copy)
        subprocess.run(["git", "apply"], input=patch, text=True, cwd=copy, check=True)
        done = python([f"{name}.py"], case, Path(copy), AGENTLOG="false")
    if done.returncode or "Traceback" in done.stderr:
        return "wrong: still fails"
    return "mended" if done.stdout.strip() == case.right else "wrong: runs to a wrong result"
