"""The variables that a run had and this shell lacks. Their values are not on record: any may be a secret."""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from agentlog import checkouts
from agentlog.journal.records import Conditions

MAX_NAMED = 8
MAX_FILES, MAX_FILE_BYTES = 2_000, 200_000
_SOURCES = (".py", ".toml", ".ini", ".cfg", ".yaml", ".yml")


def reminder(conditions: Conditions | None, folder: Path) -> str | None:
    missing = [name for name in conditions.others if name not in os.environ] if conditions else []
    if not missing:
        return None
    # A run from CI or a container had dozens, of which the program reads a few.
    first = mentioned(missing, folder) if len(missing) > MAX_NAMED else []
    named = list(dict.fromkeys((*first, *missing)))[: len(first) or MAX_NAMED]
    more = f" and {len(missing) - len(named)} more" if len(missing) > len(named) else ""
    return (
        f"the run had {', '.join(name[:80] for name in named[:40])}{more} set, and this shell does not; "
        "values are not recorded, so set those that the program needs"
    )


def mentioned(names: Iterable[str], folder: Path) -> list[str]:
    """Those that are words in the project's code or configuration, in any case, as in a settings class."""
    unfound = {name.lower(): name for name in names}
    found: list[str] = []
    for path in islice(_source_files(checkouts.project_of(folder)), MAX_FILES if unfound else 0):
        with contextlib.suppress(OSError), path.open(errors="replace") as file:
            words = unfound.keys() & re.findall(r"\w+", file.read(MAX_FILE_BYTES).lower())
            found += map(unfound.pop, words)
    return sorted(found)


def _source_files(project: Path) -> Iterator[Path]:
    for here, folders, names in islice(os.walk(project), MAX_FILES):
        is_environment = "pyvenv.cfg" in names or "conda-meta" in folders
        folders[:] = [
            name for name in folders if not (is_environment or name.startswith((".", "node_modules")))
        ]
        paths = (Path(here, name) for name in names if name.endswith(_SOURCES))
        yield from filter(Path.is_file, paths)
