"""Fits a script to the checkout that it is to be replayed in."""

from __future__ import annotations

import copy
from collections.abc import Sequence
from pathlib import Path

from agentlog.replay import foreign_runs, import_paths
from agentlog.replay.placement import Placement
from agentlog.replay.script import Script, relocated


def fitted(script: Script, place: Placement, command: Sequence[str]) -> tuple[Script, list[Path]]:
    """Also the folders for PYTHONPATH, which the script then no longer has."""
    folders = import_paths.restored(script.conditions, place)
    script = relocated(script, place.moves)
    if script.conditions is not None:
        script.conditions = copy.copy(script.conditions)
        script.conditions.path, script.conditions.outside = [], []
    if place.is_foreign:
        foreign_runs.confine(script, place, command)
    return script, folders
