"""The folders that a replayed program gets on PYTHONPATH."""

from __future__ import annotations

import importlib.metadata
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote, urlsplit

from agentlog import checkouts, faults
from agentlog.journal.records import Conditions
from agentlog.replay import foreign_runs
from agentlog.replay.placement import Placement
from agentlog.terminal import one_line
from agentlog.wire.loose import dig, parsed, string


def restored(conditions: Conditions | None, place: Placement) -> list[Path]:
    """Says which of the run's own are left out."""
    recorded = [*conditions.path, *conditions.outside] if conditions else []
    found = list(dict.fromkeys(place.folder(each) for each in recorded if each.isprintable()))
    if place.is_foreign:
        given = set(map(os.path.abspath, filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))))
        refused = [each for each in found if not foreign_runs.may_import_from(each, place)]
        found = [each for each in found if each not in refused]
        if named := os.pathsep.join(str(each) for each in refused if str(each) not in given):
            faults.say(
                one_line(f"the run had {named[:300]} on PYTHONPATH; if you trust that, set it yourself")
            )
    return list(dict.fromkeys((*found, *map(place.folder, _installed_from_old_checkout(place)))))


def _installed_from_old_checkout(place: Placement) -> Iterator[Path]:
    """An environment that worktrees share would import the project from the one that it was installed in."""
    if place.old == place.new or (place.is_foreign and place.old not in checkouts.worktrees(place.new)):
        return
    on_path = [Path(each) for each in sys.path if os.path.isabs(each) and "site-packages" not in each]
    # Some editable installs add an import hook, and nothing to the path.
    hooked = [each for each in _editable_projects() if not any(one.is_relative_to(each) for one in on_path)]
    for folder in (*on_path, *hooked):
        is_old = checkouts.top_of(folder) == place.old and not folder.is_relative_to(sys.base_prefix)
        if is_old and place.folder(folder).is_dir():
            yield folder


def _editable_projects() -> Iterator[Path]:
    for distribution in importlib.metadata.distributions():
        origin = parsed(distribution.read_text("direct_url.json") or "{}")
        if dig(origin, "dir_info", "editable"):
            yield Path(unquote(urlsplit(string(dig(origin, "url"))).path))
