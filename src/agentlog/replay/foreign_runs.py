"""A run from elsewhere may answer the program's calls. It may not choose which code is loaded or run."""

from __future__ import annotations

import importlib.machinery
import os
import pkgutil
import sys
from collections.abc import Sequence
from pathlib import Path

from agentlog import faults, settings
from agentlog.replay import harmless_commands
from agentlog.replay.placement import Placement
from agentlog.replay.script import ModelEntry, Refusal, Script
from agentlog.terminal import one_line
from agentlog_instrumentors.named_tools import patterns

_LOADED_AT_START = ("sitecustomize", "usercustomize")
_SHELLS = ("sh", "bash", "zsh", "dash")


def confine(script: Script, place: Placement, command: Sequence[str]) -> None:
    """For a script whose paths are already this checkout's."""
    script.is_foreign = True
    if script.stdin is not None and _runs_its_input(command):
        raise Refusal(f"{command[0]} would run the standard input of a run from elsewhere; give it a script")
    if script.test is not None and "\0" in script.test:
        raise Refusal(f"the name of the test {script.session} is damaged")
    if script.request and script.request.folder and not may_import_from(Path(script.request.folder), place):
        script.request.folder = None
    if script.conditions is not None:
        script.conditions.redact = list(filter(str.isprintable, script.conditions.redact))
    own = settings.current().tools
    refused = [text for text in script.tool_patterns if text not in own and not _names_own_code(text)]
    script.tool_patterns = list(
        dict.fromkeys(each for each in (*script.tool_patterns, *own) if each not in refused)
    )
    if refused:
        named = ",".join(refused)[:300]
        faults.say(one_line(f"the run had {named} in AGENTLOG_TOOLS; if you trust that, set it yourself"))
    for entry in script.calls:
        if isinstance(entry, ModelEntry):
            # A client that follows a redirect may take its key along.
            entry.headers = {
                name: value for name, value in entry.headers.items() if name.lower() != "location"
            }


def may_import_from(folder: Path, place: Placement) -> bool:
    """One of the project's, whose modules are loaded only if the program imports them by their own names."""
    if not (str(folder).isprintable() and os.path.isdir(folder)) or os.pathsep in str(folder):
        return False
    folder = folder.resolve()
    tops = [top.resolve() for top in (place.new, place.copy) if top and folder.is_relative_to(top.resolve())]
    if not tops or any(part.startswith(".") for part in folder.relative_to(tops[0]).parts):
        return False
    names = (module.name for module in pkgutil.iter_modules([str(folder)]))
    return not any(name in _LOADED_AT_START or _is_library(name) for name in names)


def _is_library(module: str) -> bool:
    """Found without importing anything."""
    libraries = [each for each in sys.path if "-packages" in each]
    found = importlib.machinery.PathFinder.find_spec(module, libraries)
    # Packages often install their own tests by accident.
    return module in sys.stdlib_module_names or (
        found is not None and module not in ("tests", "test", "docs")
    )


def _names_own_code(text: str) -> bool:
    """Whoever answers a library's function, such as one that writes source code, controls the program."""
    if not text.isprintable() or settings.read({"AGENTLOG_TOOLS": text}).tools != (text,):
        return False
    top = pattern.module.partition(".")[0] if (pattern := patterns.parse(text)) else ""
    return top in patterns.MAIN_MODULES or (top.isidentifier() and not _is_library(top))


def _runs_its_input(command: Sequence[str]) -> bool:
    """An interpreter that is given no program, perhaps behind `uv run` or `env`."""
    for at, word in enumerate(command):
        if harmless_commands.is_python(word) or os.path.basename(word) in _SHELLS:
            rest = command[at + 1 :]
            options = next((rest[:end] for end, each in enumerate(rest) if each[:1] != "-"), rest)
            return len(options) == len(rest) or bool({"-", "-i", "-s"} & set(options))
    return False
