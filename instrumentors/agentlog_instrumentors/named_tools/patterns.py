"""The patterns of AGENTLOG_TOOLS: `module:function` or `module:Class.method`, with shell wildcards."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import PurePath
from typing import Any

MAIN_MODULES = ("__main__", "__mp_main__")


@dataclass(frozen=True, slots=True)
class Pattern:
    text: str
    module: str
    path: tuple[str, ...]
    """A glob for each class on the way, and last for the function."""

    def names_module(self, name: str) -> bool:
        return fnmatchcase(name, self.module)

    def covers(self, namespace: Mapping[str, Any]) -> bool:
        return any(map(self.names_module, _module_names(namespace)))


def parse(text: str) -> Pattern | None:
    module, _, target = (part.strip() for part in text.partition(":"))
    path = tuple(target.removesuffix("()").split("."))
    if not module or not all(path):
        return None
    return Pattern(text, module.removeprefix("./").removesuffix(".py").replace("/", "."), path)


def matches(name: str, glob: str) -> bool:
    """A wildcard takes in private names only if the glob itself starts with an underscore."""
    return fnmatchcase(name, glob) and (glob.startswith("_") or not name.startswith("_"))


def is_glob(text: str) -> bool:
    return any(sign in text for sign in "*?[")


def _module_names(namespace: Mapping[str, Any]) -> list[str]:
    name = namespace.get("__name__")
    if name not in MAIN_MODULES:
        return [name] if isinstance(name, str) else []
    file = PurePath(namespace.get("__file__") or "__main__").with_suffix("").parts
    by_file = [".".join(file[-depth:]) for depth in range(1, len(file) + 1)]
    return ["__main__", *by_file]
