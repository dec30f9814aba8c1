"""Makes recorded values short enough for a line. `room` is about how many characters one may have."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import islice
from typing import Any, TypeVar

import msgspec

from agentlog.analysis.exchanges import is_a_chat
from agentlog.short_text import clip, clip_middle, clip_start, compact
from agentlog.values import Descriptor, Value, plain, shrink
from agentlog.values.tagged import TAG
from agentlog.views.chats import MOST_MESSAGES, with_short_chats

T = TypeVar("T")

LEAST_SHARE = 12
_KEYS_AND_TYPE = 36
_NAME_CHARS = 60
_LEAST_TEXT = 24
_FEW_MEMBERS = 8
_LONGEST_VECTOR = 32
_LARGEST_ABRIDGED = 20_000
_LONG_CHAT = 3
"""Times its room. A shorter one keeps its keys, which may be what is wrong with it."""
_MOST_TYPES = 3
_FIRST_ITEMS = 3
_FIRST_FIELDS = 24
_SHOWN_AS_TEXT = ("Decimal", "datetime", "date", "time", "UUID", "bytes", "PosixPath", "WindowsPath")
_TRACEBACK = "Traceback (most recent call last)"
_BEFORE_A_TRACEBACK = 200
_BOOKKEEPING = ("response_metadata", "usage_metadata", "id")
_NEVER_CUT = ("t", "sh", "range")


def clip_name(name: str, room: int) -> str:
    """Names are worth more than values, so they are cut last."""
    return clip_middle(name, min(2 * room, max(room, _NAME_CHARS)))


def shares(room: int) -> Iterator[int]:
    """Room for each of a row of values: less for the later ones, and none past the last."""
    position = 0
    while (share := room * 4 // (4 + position)) >= min(LEAST_SHARE, 5 + 2 * position):
        yield share
        position += 1


def brief_each(named: Mapping[str, T], room: int, write: Callable[[T, int], Any]) -> dict[str, Any]:
    """The key "…" counts those left out."""
    shown = {
        clip_name(name, room): write(item, share)
        for (name, item), share in zip(named.items(), shares(room), strict=False)
    }
    return shown | ({"…": len(named) - len(shown)} if len(shown) < len(named) else {})


def brief_value(value: Value, room: int) -> Descriptor:
    """The whole value where it is small enough, which says more than its keys would."""
    brief = _brief_value(value, room) | ({"kt": value.d["kt"]} if "kt" in value.d else {})
    if room > LEAST_SHARE and any(type(brief.get(key)) in (dict, list) for key in ("v", "preview", "rows")):
        found = islice(dict(_types_shown_as_text(value.data, "")).items(), _MOST_TYPES)
        if types := {clip(name, _LEAST_TEXT): kind for name, kind in found}:
            return brief | {"types": types}
    return brief


def _types_shown_as_text(data: Any, name: str) -> Iterator[tuple[str, str]]:
    """JSON writes a Decimal or a date as it does a string, and a mix-up of the two is a common bug."""
    if type(data) is list:
        for item in data[:_FIRST_ITEMS]:
            yield from _types_shown_as_text(item, name or "items")
    elif type(data) is dict and data.get(TAG) in _SHOWN_AS_TEXT:
        yield name, data[TAG]
    elif type(data) is dict and TAG in data:
        yield from _types_shown_as_text(data.get("v"), name)
    elif type(data) is dict:
        for key, item in islice(data.items(), _FIRST_FIELDS):
            yield from _types_shown_as_text(item, key)


def _brief_value(value: Value, room: int) -> Descriptor:
    d, data = value.d, value.data
    if type(data) is str and d.get("t") == "str" and "v" in d:
        return brief_descriptor(d | {"v": data}, room)
    if type(data) not in (dict, list) or not data or value.kept == "opaque" or "sh" in d:
        return brief_descriptor(d, room)
    if (talk := brief_chat(value, room)) and len(msgspec.json.encode(data)) > _LONG_CHAT * room:
        return talk
    is_vector = d.get("it") == "float" and len(data) > _LONGEST_VECTOR
    is_even = talk or d.keys().isdisjoint(("odd", "nan"))  # Messages differ in their keys by nature.
    if is_even and not is_vector and (whole := _abridged(data, room)) is not None:
        return {"t": d.get("t"), "v": whole}
    if "odd" not in d and (table := _as_table(data, room)):
        return {"t": d.get("t"), **table}
    if talk:
        return talk
    brief = brief_descriptor(d, room)
    # One record tells more than a row of ellipses.
    is_hollow = type(data) is list and (brief.get("v") or brief.get("preview") or ["{…}"])[0] == "{…}"
    if is_hollow and "odd" not in d and type(first := _abridged(data[0], room)) is dict:
        return {"t": d.get("t"), "n": len(data), "preview": [first]}
    return brief


def brief_chat(
    value: Value, room: int, given: Iterable[Value] = (), most: int = MOST_MESSAGES
) -> Descriptor | None:
    """None unless the value is a list of messages, or holds one."""
    if (talk := with_short_chats(value.data, room, given, most)) is None:
        return None
    if not is_a_chat(value.data):
        talk = {"v": _abridged(talk, 2 * room) or brief_data(plain(talk), 2 * room)}
    return {"t": value.d.get("t"), **talk}


def _as_table(data: Any, room: int) -> Descriptor | None:
    """A few records with the same keys may fit once the keys are said only once."""
    if type(data) is not list or not 1 < len(data) <= room // 8:
        return None
    records = plain(data)
    if any(type(one) is not dict or list(one) != list(records[0]) for one in records):
        return None
    keys, *rows = _abridged([list(records[0]), *(list(one.values()) for one in records)], 2 * room) or [None]
    return {"k": keys, "rows": rows} if rows else None


def _abridged(data: Any, room: int) -> Any:
    """All of it if that fits; else with its texts cut; else, of a record, with its long members cut too."""
    if (
        type(data) not in (dict, list)
        or len(data) > room
        or len(msgspec.json.encode(data)) > _LARGEST_ABRIDGED
    ):
        return None
    whole = plain(_without_bookkeeping(data))
    cuts: list[tuple[int, int | None]] = [(room, None), (room // 3, None), (room // 8, None)]
    cuts += [(room // 8, room // 40 + 1), (0, 1), (0, 0)] if type(whole) is dict else []
    for length, items in cuts if type(whole) in (dict, list) else ():
        shorter = _cut(whole, max(length, _LEAST_TEXT), items, is_top=True)
        if len(msgspec.json.encode(shorter).decode()) <= room + _KEYS_AND_TYPE:
            return shorter
    return None


def _without_bookkeeping(data: Any) -> Any:
    """A LangChain message repeats the usage and ids of its model call, which has a step of its own."""
    if type(data) is not dict:
        return list(map(_without_bookkeeping, data)) if type(data) is list else data
    fields = data.get("v") if str(data.get("cls")).startswith("langchain_core.messages") else None
    if type(fields) is not dict or TAG in fields:
        return {key: _without_bookkeeping(item) for key, item in data.items()}
    said = {key: item for key, item in fields.items() if key == "content" or _is_set(item)}
    said = {key: item for key, item in said.items() if key not in _BOOKKEEPING}
    return data | {"v": said | {"…": len(fields) - len(said)}}


def _is_set(field: Any) -> bool:
    return any(field.values()) if type(field) is dict else bool(field)


def _cut(data: Any, length: int, items: int | None, *, is_top: bool = False) -> Any:
    if type(data) not in (dict, list):
        return clip(data, length) if type(data) is str else data
    kept = len(data) if items is None or is_top or len(data) <= _FEW_MEMBERS else min(items, len(data))
    more = len(data) - kept
    if type(data) is list:
        return [_cut(item, length, items) for item in data[:kept]] + [f"… {more} more"] * bool(more)
    shown = {key: _cut(item, length, items) for key, item in islice(data.items(), kept)}
    return shown | ({"…": more} if more else {})


def brief_descriptor(d: Descriptor, room: int) -> Descriptor:
    if type(text := d.get("v")) is str:
        is_cut = len(text) > room + 1 and d.get("t") == "str"
        # A traceback says at its end what went wrong, and where.
        short = clip_start(text, room) if _TRACEBACK in text[:_BEFORE_A_TRACEBACK] else clip(text, room)
        return d | {"v": short} | ({"n": d.get("n", len(text))} if is_cut else {})
    for level in range(3 if room > LEAST_SHARE else 4):
        shorter = shrink(d, level) if "t" in d else d
        if len(compact(shorter)) <= room + _KEYS_AND_TYPE:
            break
    return {key: item if key in _NEVER_CUT else brief_data(item, room) for key, item in shorter.items()}


def brief_data(data: Any, room: int) -> Any:
    """Plain JSON data, cut at every depth."""
    if type(data) is str:
        return clip(data, room)
    if type(data) not in (dict, list) or len(compact(data)) <= room + _KEYS_AND_TYPE:
        return data
    if room <= LEAST_SHARE:
        return "…"
    if type(data) is dict:
        return brief_each(data, room // 2, brief_data)
    items = [brief_data(item, room // 2) for item in islice(data, max(1, room // 40))]
    return items + (["…"] if len(items) < len(data) else [])


def brief_arguments(named: dict[str, Any], room: int) -> dict[str, Any]:
    """Of an action, every value counts. So the keys of nested records go first, and then long texts."""
    if len(compact(named)) <= room:
        return named
    named = {name: without_keys(data) for name, data in named.items()}
    share = room
    while share > _LEAST_TEXT and len(compact(named)) > room:
        share = share * 3 // 4
        named = {name: _cut(data, share, share // 8) for name, data in named.items()}
    return named


def without_keys(data: Any) -> Any:
    """A list of records as a list of rows."""
    if type(data) is not list:
        return data
    return [list(item.values()) if type(item) is dict else item for item in data]
