"""Smaller versions of a descriptor, for fitting a budget."""

from typing import Any, NamedTuple

from agentlog.values.kinds import Descriptor


class _Room(NamedTuple):
    characters: int
    items: int
    keys: int
    depth: int


_LEVELS = {1: _Room(80, 6, 12, 2), 2: _Room(32, 3, 8, 1)}
_TINY = 24
_KEYS = {
    "t", "v", "n", "k", "it", "kt", "preview", "odd", "sh", "dt", "range", "nan", "twice", "sampled",
    "device",
}  # fmt: skip


def cut(text: str, length: int) -> str:
    """At most `length` characters and an ellipsis, never ending inside a redaction marker."""
    if len(text) <= length + 1:
        return text
    opened = text.rfind("<redacted:", 0, length + 9)
    if opened >= 0:
        length = max(length, text.find(">", opened, opened + 40) + 1)
    return text[:length] + "…" if length < len(text) else text


def _trim(data: Any, room: _Room, depth: int) -> Any:
    if isinstance(data, str):
        return cut(data, room.characters if depth == 0 else room.characters // 2)
    if not isinstance(data, (list, dict)) or not data:
        return data
    if depth >= room.depth and len(str(data)) > _TINY:
        return "[…]" if isinstance(data, list) else "{…}"
    if isinstance(data, list):
        return [_trim(item, room, depth + 1) for item in data[: room.items]] + ["…"] * (
            len(data) > room.items
        )
    kept = {cut(key, 40): _trim(item, room, depth + 1) for key, item in list(data.items())[: room.keys]}
    return {**kept, "…": "…"} if len(data) > room.keys else kept


def shrink(descriptor: Descriptor, level: int) -> Descriptor:
    """Level 0 is the descriptor itself; level 3 is its type, with the value only when that is tiny."""
    if level <= 0:
        return descriptor
    if level >= 3:
        before = shrink(descriptor, 2)
        whole = "v" in before and before["v"] == descriptor.get("v") and "n" not in before
        tiny = whole and len(str(before["v"])) <= _TINY
        return {key: item for key, item in before.items() if key in ("t", "sh") or (tiny and key == "v")}
    descriptor = shrink(descriptor, level - 1)
    room, small = _LEVELS[level], dict(descriptor)
    if level == 2:
        small.pop("preview", None)
        if "sh" in small and len(str(small.get("v"))) > _TINY:
            del small["v"]
    for key in small.keys() & {"v", "preview", "range", "nan", "dt", "twice"}:
        small[key] = _trim(small[key], room, 0)
    if isinstance(small.get("k"), list):
        small["k"] = _trim(small["k"], _Room(60, room.keys * 2, 0, 1), 0)
    if isinstance(small.get("odd"), dict):
        small["odd"] = shrink(small["odd"], level)
    value = descriptor.get("v")
    if "v" in small and small["v"] != value and isinstance(value, (str, list, dict)) and "sh" not in small:
        small.setdefault("n", len(value))
    return small if len(str(small)) < len(str(descriptor)) else descriptor


def is_a_descriptor(member: Any) -> bool:
    """Within a descriptor's `v`, where a small dict stands as it is."""
    return type(member) is dict and type(member.get("t")) is str and member.keys() <= _KEYS


def contents(descriptor: Descriptor) -> Any:
    """The value, or else its first items."""
    return descriptor.get("v", descriptor.get("preview"))


def as_data(member: Any) -> Any:
    """What a descriptor shows, as plain data, for a value that could not be stored."""
    if is_a_descriptor(member):
        return as_data(member["v"]) if "v" in member else member
    return {key: as_data(item) for key, item in member.items()} if type(member) is dict else member
