"""Replaces the folders that recorded texts name, so that a record holds in another checkout."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping

import msgspec

PROJECT, HOME = "${AGENTLOG_PROJECT}", "${AGENTLOG_HOME}"


def moved_in_json(text: str, moves: Mapping[str, str]) -> str:
    """With each folder that its strings name replaced by another. The first that fits counts."""
    quoted = {_quoted(old): _quoted(new) for old, new in moves.items() if old.strip("/")}
    if not any(old in text for old in quoted):
        return text
    folders = "|".join(map(re.escape, quoted))
    pattern = rf"(?:(?<![\w.-])|(?<=\\[nt]))({folders})(?![\w-]|\.\w)(?=((?:/[\w.-]+)*/?)(.?))"

    def moved(found: re.Match[str]) -> str:
        old, rest, after = found.groups()
        return quoted[old] if _is_path(old, quoted[old], rest, after) else old

    return re.sub(pattern, moved, text)


def _is_path(old: str, new: str, rest: str, after: str) -> bool:
    """`/root/item` may be an XPath, and `/app/login` a route. Only a file of that name makes it a path."""
    if old.count("/") != 1 or not old.startswith("/"):
        return True
    name = rest.strip("/").partition("/")[0].rstrip(".")
    if after and after in "[@(*":
        return False
    if not name:
        return new != HOME
    return name.startswith(".") or any(os.path.lexists(f"{folder}/{name}") for folder in (old, new))


def _quoted(text: str) -> str:
    return msgspec.json.encode(text).decode()[1:-1]
