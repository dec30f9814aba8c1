"""Finds the runs that a user means, when the store that would be recorded into here has none."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from pathlib import Path

from agentlog import checkouts, settings
from agentlog.journal import store
from agentlog.journal.os_errors import ignoring_os_errors
from agentlog.originals import os

MAX_FOLDERS = 2_000


def store_to_read() -> Path:
    """Of several, the nearest; of several in one checkout, the one with the newest run."""
    own = settings.read(os.environ).store
    return own if _has_runs(own) else next(others(), own)


def others() -> Iterator[Path]:
    """Those in other folders of this checkout, in its other worktrees, and in a checkout around it."""
    if settings.is_store_named(os.environ):
        return
    project, own = checkouts.project_of(Path.cwd()), settings.read(os.environ).store
    if checkouts.top_of(project) != project:
        return
    outer = checkouts.project_of(project.parent)
    around = [outer] if checkouts.top_of(outer) == outer else []
    for top in dict.fromkeys((project, *checkouts.worktrees(project), *around)):
        found = (each for each in _stores_in(top) if each != own and _has_runs(each))
        yield from sorted(found, key=lambda each: store.launches(each)[0].name, reverse=True)


def _has_runs(folder: Path) -> bool:
    with ignoring_os_errors:
        return bool(store.latest(folder) or store.launches(folder))
    return False


def _stores_in(top: Path) -> Iterator[Path]:
    """The shallowest first. Environments and other checkouts are not searched."""
    waiting = deque([top])
    for _ in range(MAX_FOLDERS):
        if not waiting:
            return
        folder = waiting.popleft()
        with ignoring_os_errors, os.scandir(folder) as listing:
            entries = {entry.name: entry for entry in listing}
            if folder != top and entries.keys() & {".git", "pyvenv.cfg", "conda-meta"}:
                continue
            if settings.STORE_NAME in entries:
                yield folder / settings.STORE_NAME
            waiting += (
                folder / name
                for name, entry in entries.items()
                if entry.is_dir(follow_symlinks=False) and not name.startswith((".", "__", "node_modules"))
            )
