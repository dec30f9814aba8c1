"""Keeps our modules from pytest's import hook, which rewrites the assertions of every plugin's package.

That takes seconds in each run that finds no cache of them, as in CI.
"""

from __future__ import annotations

import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder

_PACKAGES = ("agentlog", "agentlog_exporters", "agentlog_instrumentors")


class _Finder:
    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        return PathFinder.find_spec(name, path) if name.partition(".")[0] in _PACKAGES else None


def install() -> None:
    if not any(isinstance(finder, _Finder) for finder in sys.meta_path):
        sys.meta_path.insert(0, _Finder())
