"""For each past bug, whether the context, the traceback and `--showlocals` show the faulty function."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from agentlog.journal import lookup
from agentlog.views import tokens
from agentlog.views.context.plan import render_context
from benchmarks.calls import releases
from benchmarks.calls.releases import Bug

MAX_TOKENS = 2000
_PLACE = re.compile(r"^(\S+\.py):(\d+): ?\w*$", re.MULTILINE)


class Shown(NamedTuple):
    rank: int | None
    """From 1, among the functions shown."""
    tokens: int


def record(bug: Bug, folder: Path) -> None:
    """Runs the file that has the failing test, as one would after a change."""
    releases.unpack(bug, folder)
    _pytest(folder, "-p", "agentlog", "--agentlog", "--agentlog-calls", bug.test.partition("::")[0])


def in_context(bug: Bug, folder: Path) -> Shown:
    text = render_context(lookup.load(folder / ".agentlog", bug.test), MAX_TOKENS)
    lines = [json.loads(line) for line in text.splitlines() if line.startswith('{"tag":"function"')]
    return Shown(_rank(bug, folder, [line["at"].rsplit(":", 1) for line in lines]), tokens.estimate(text))


def in_traceback(bug: Bug, folder: Path, *options: str) -> Shown:
    """Its innermost frame counts as the first. It is given whatever room it takes."""
    text = _pytest(folder, "--tb=long", *options, bug.test)
    return Shown(_rank(bug, folder, _PLACE.findall(text)[::-1]), tokens.estimate(text))


def _rank(bug: Bug, folder: Path, places: list[list[str]]) -> int | None:
    source = (folder / bug.file).read_text(encoding="utf-8")
    lines = releases.lines_of(releases.functions(source)[bug.function])
    hits = (file.endswith(bug.file) and lines.start < int(line) <= lines.stop for file, line in places)
    return next((rank for rank, is_hit in enumerate(hits, 1) if is_hit), None)


def _pytest(folder: Path, *arguments: str) -> str:
    command = [sys.executable, *releases.pytest_arguments(), *arguments]
    ran = subprocess.run(
        command,
        cwd=folder,
        env=os.environ | releases.variables(folder),
        capture_output=True,
        text=True,
        check=False,
    )
    if ran.returncode != 1:
        raise SystemExit(f"no test failed in {folder}:\n{ran.stdout[-2000:]}{ran.stderr[-2000:]}")
    return ran.stdout
