"""usage: python -m benchmarks.calls.find_bugs PACKAGE VERSION VERSION... >> bugs.jsonl

Puts back each function that changed by a few lines between neighbouring releases, and prints it as a bug if a
test then fails.
"""

import ast
import difflib
import json
import os
import re
import resource
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from benchmarks.calls import releases
from benchmarks.calls.releases import Bug, Function

MOST_CHANGED_LINES = 12
MOST_FUNCTIONS = 14
"""A pair of releases with more small changes than this is mostly a refactoring."""
MOST_CPU_SECONDS = 10
"""Tests that take longer are passed over, as is a function that makes them hang."""
_FAILED = re.compile(r"^FAILED (\S+?::[^\[ ]+(?:\[.*?\])?)(?: - (.*))?$", re.MULTILINE)
_HALF_UNDONE = re.compile(r"NameError|ImportError|has no attribute|(keyword|positional) argument")


def _body(function: Function) -> list[str]:
    statements = function.body[1:] if ast.get_docstring(function) else function.body
    return "\n".join(map(ast.unparse, statements)).splitlines()


def _is_test(path: Path) -> bool:
    return path.name.startswith("test") or path.stem.endswith("_test")


def _changed_files(old: Path, new: Path) -> list[Path]:
    paths = sorted(path.relative_to(new) for path in new.rglob("*.py"))
    return [
        path
        for path in paths
        if not (old / path).exists() or (old / path).read_bytes() != (new / path).read_bytes()
    ]


def _small_changes(old: Path, new: Path) -> Iterator[tuple[str, str]]:
    for path in _changed_files(old, new):
        if (old / path).exists() and not _is_test(path) and path.parts[0] not in ("tests", "test", "docs"):
            before, after = (
                releases.functions((top / path).read_text(encoding="utf-8")) for top in (old, new)
            )
            for name in filter(before.__contains__, after):
                changes = difflib.ndiff(_body(before[name]), _body(after[name]))
                if 0 < sum(line[0] in "+-" for line in changes) <= MOST_CHANGED_LINES:
                    yield str(path), name


def _failures(folder: Path, tests: list[str]) -> dict[str, str] | None:
    """None if the tests did not run to their end."""
    try:
        ran = subprocess.run(
            [sys.executable, *releases.pytest_arguments(), "--assert=plain", "--tb=no", "-rf", *tests],
            cwd=folder,
            env=os.environ | releases.variables(folder) | {"COLUMNS": "1000"},
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CPU, (MOST_CPU_SECONDS, MOST_CPU_SECONDS)),
            capture_output=True,
            text=True,
            timeout=10 * MOST_CPU_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired:
        return None
    return dict(_FAILED.findall(ran.stdout)) if ran.returncode in (0, 1) else None


def bugs_between(package: str, old: str, new: str) -> Iterator[Bug]:
    folders = releases.release(package, old), releases.release(package, new)
    tests = [str(path) for path in _changed_files(*folders) if _is_test(path)]
    changes = list(_small_changes(*folders))
    if not tests or not 0 < len(changes) <= MOST_FUNCTIONS:
        return
    with tempfile.TemporaryDirectory() as scratch:
        already = _failures(shutil.copytree(folders[1], Path(scratch, "fixed")), tests)
        if already is None:
            return
        for number, (file, function) in enumerate(changes):
            bug = Bug(package, old, new, file, function, "")
            releases.unpack(bug, folder := Path(scratch, str(number)))
            now = _failures(folder, tests) or {}
            failed = {test: why for test, why in now.items() if test not in already}
            if failed and not any(map(_HALF_UNDONE.search, failed.values())):
                yield bug._replace(test=next(iter(failed)))


if __name__ == "__main__":
    for versions in pairwise(sys.argv[2:]):
        for found in bugs_between(sys.argv[1], *versions):
            print(json.dumps(found._asdict()), flush=True)
