"""A made test's recording, which holds in any checkout."""

from __future__ import annotations

import copy
from pathlib import Path

from agentlog.moved_paths import HOME, PROJECT
from agentlog.replay import own_variables
from agentlog.replay.script import ModelEntry, Script, load, relocated

KEPT_HEADERS = ("content-type", "retry-after", "retry-after-ms")


def portable(script: Script, project: str) -> Script:
    """Without the details of the machine or the account."""
    script = copy.deepcopy(script)
    if script.conditions is not None:
        script.conditions.home, script.conditions.outside = "", []
        script.conditions.others = own_variables.mentioned(script.conditions.others, Path(project))
    for entry in script.calls:
        entry.ms = entry.ms if entry.status == "cancelled" else 0
        if isinstance(entry, ModelEntry):
            entry.headers = {name: value for name, value in entry.headers.items() if name in KEPT_HEADERS}
    return relocated(script, {project: PROJECT, str(Path.home()): HOME})


def placed(script: Script, project: Path) -> Script:
    return relocated(script, {PROJECT: str(project.resolve()), HOME: str(Path.home())})


def read(file: Path, project: Path) -> Script:
    return placed(load(file), project)
