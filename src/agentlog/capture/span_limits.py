"""Shortens a span's attributes before the SDK or a backend does, so that JSON stays JSON. Pure."""

from __future__ import annotations

import bisect
import json
from collections.abc import Mapping
from typing import Any

from agentlog import attributes as names
from agentlog.capture.texts import cut

MAX_SPAN_BYTES = 2_500_000
"""Under the 3 MB of a batch, both ours and the Collector's."""
MIN_STRING_CHARS = 40
"""Items are left out before strings get shorter than this."""


def size_of(attributes: Mapping[str, Any] | None) -> int:
    """About what they take in OTLP."""
    return sum(len(key) + _size(value) + 8 for key, value in (attributes or {}).items())


def fitted(attributes: Mapping[str, Any], limit: int | None) -> Mapping[str, Any]:
    """With no text longer than `limit`, and `MAX_SPAN_BYTES` in all. The same mapping, if it fits."""
    chars = MAX_SPAN_BYTES if limit is None else limit
    room = _fair_share(sorted(map(_size, attributes.values())))
    changed = {
        key: _shortened(value, min(chars, room), keeps_last=key == names.INPUT_MESSAGES)
        for key, value in attributes.items()
        if _longest(value) > chars or _size(value) > room
    }
    if not changed:
        return attributes
    return {**attributes, **changed, names.SHORTENED: True}


def _size(value: object) -> int:
    if isinstance(value, str):
        return len(value) if value.isascii() else len(value.encode(errors="replace"))
    if isinstance(value, Mapping):
        return size_of(value)
    if isinstance(value, list | tuple):
        return sum(_size(item) + 4 for item in value)
    return len(value) if isinstance(value, bytes) else 8


def _longest(value: object) -> int:
    if isinstance(value, list | tuple):
        return max(map(_longest, value), default=0)
    return len(value) if isinstance(value, str) else 0


def _fair_share(ascending: list[int]) -> int:
    """The most that one value may take, so that the small ones stay whole."""
    left = MAX_SPAN_BYTES
    for done, size in enumerate(ascending):
        if size > (share := left // (len(ascending) - done)):
            return share
        left -= size
    return MAX_SPAN_BYTES


def _shortened(value: Any, most: int, *, keeps_last: bool = False) -> Any:
    if isinstance(value, list | tuple):
        share = min(most, MAX_SPAN_BYTES // len(value))
        return [_shortened(item, share) if _size(item) > share else item for item in value]
    if not isinstance(value, str):
        return value
    try:
        if value.startswith(("[", "{", '"')):
            return _shortened_json(json.loads(value), most, keeps_last)
    except (ValueError, RecursionError):
        pass
    return cut(value.encode(errors="replace")[: most + 1].decode(errors="ignore") + "…", most) if most else ""


def _shortened_json(data: Any, most: int, keeps_last: bool) -> str:
    """Keeps as many items as it can, and then as much of each string."""

    def text(items: int, chars: int) -> str:
        outer = data[max(0, len(data) - items) :] if keeps_last and type(data) is list else data
        if type(outer) is dict:
            outer = dict(list(outer.items())[:items])
        return json.dumps(_trimmed(outer, items, chars), ensure_ascii=False, separators=(",", ":"))

    def largest(sizes: range, written: Any) -> int:
        return sizes[max(0, bisect.bisect(sizes, most, key=lambda size: _size(written(size))) - 1)]

    items = largest(range(most + 1), lambda items: text(items, MIN_STRING_CHARS))
    chars = largest(range(1, most + 2), lambda chars: text(items, chars))
    return text(items, chars).encode(errors="replace").decode()[:most]


def _trimmed(data: Any, items: int, chars: int) -> Any:
    if type(data) is dict:
        return {key: _trimmed(each, items, chars) for key, each in data.items()}
    if type(data) is list:
        return [_trimmed(each, items, chars) for each in data[:items]]
    return cut(data, chars) if type(data) is str else data
