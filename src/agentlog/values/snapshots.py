"""Snapshots: a value as tagged JSON, for tracing its origin and for replay.

A tagged value is a dict with the key "$". A user's dict that has this key is stored as pairs under a tag.
"""

import binascii
import collections
import datetime as dt
import math
import sys
from typing import Any, Literal

import msgspec

from agentlog import settings
from agentlog.values.descriptors import WHOLE_ITEMS, describe, describe_with, text_descriptor, tuple_fields
from agentlog.values.kinds import Descriptor, Kind, fields, kind_of, members, pairs, slot
from agentlog.values.leaves import UNKNOWN_ZONE, leaf_text
from agentlog.values.redaction import known
from agentlog.values.redaction.documents import (
    BY_NAME,
    NAMED_BY_CONTEXT,
    hidden_by_name,
    member_name,
    text_of,
)
from agentlog.values.redaction.names import item_names, strength
from agentlog.values.redaction.text import redact_known, redact_text

TAG = "$"
MAX_SNAPSHOT_BYTES = 1_000_000
FACTORIES = (list, dict, set, int, float, str)
_MEMBER_BYTES = 8
_MAX_DEPTH = 40
_SMALL = 200
_INT_LIMIT = 2**63
_MEMBER_INT = 10**6


class Value(msgspec.Struct, omit_defaults=True, gc=False):
    d: Descriptor
    data: Any = None
    kept: Literal["exact", "redacted", "opaque"] = "exact"


class _TooLarge(Exception):
    pass


def capture(value: Any, name: str | None = None, *, max_bytes: int = MAX_SNAPSHOT_BYTES) -> Value:
    """Describe a value and snapshot it. Never raises."""
    if settings.current().shapes_only:
        return Value(describe(value), None, "opaque")
    redacted: dict[str, str] = {}
    try:
        kind = kind_of(value)
        cls = kind.cls
        if kind.family != "custom" and not (name and strength(name)):
            if cls is str and len(value) <= max_bytes and (value.isascii() or len(value) * 4 <= max_bytes):
                safe = redact_text(value)
                return Value(
                    text_descriptor("str", len(value), safe), safe, "exact" if safe == value else "redacted"
                )
            if (
                cls is bool
                or (cls is int and abs(value) < _INT_LIMIT)
                or (cls is float and math.isfinite(value))
            ):
                return Value({"t": kind.name, "v": value}, value)
            if value is None:
                return Value({"t": kind.name})
        learned = known.secrets.learned
        walk = _Walk(max_bytes, redacted)
        data = walk.snapshot(value, name)
        if learned is not known.secrets.learned:
            redacted.clear()
            walk = _Walk(max_bytes, redacted)
            data = walk.snapshot(value, name)
        if walk.opaque:
            bare = type(data) is dict and data.get(TAG) == "opaque"
            return Value(describe_with(value, name, redacted), None if bare else data, "opaque")
        # Small plain data is its own descriptor, unless it is a list that may have an odd one out.
        small = max_bytes - walk.room <= _SMALL and not walk.tagged
        if small and (cls is dict or (cls is list and (len(data) < 3 or _alike(data)))):
            descriptor = {"t": kind.name, "v": data}
        else:
            descriptor = describe_with(value, name, redacted)
        return Value(descriptor, data, "redacted" if walk.changed else "exact")
    except Exception:
        return Value(describe(value, name), None, "opaque")


def rescanned(value: Value) -> Value:
    """A value that was captured before a further secret was learned."""
    descriptor, data = _without_known(value.d), _without_known(value.data)
    return Value(descriptor, data, "redacted" if value.kept == "exact" and data != value.data else value.kept)


def _without_known(data: Any) -> Any:
    if type(data) is dict:
        return {_without_known(key): _without_known(item) for key, item in data.items()}
    if type(data) is list:
        return list(map(_without_known, data))
    return redact_known(data) if type(data) is str else data


def _alike(items: list[Any]) -> bool:
    return len(items) <= WHOLE_ITEMS and set(map(type, items)) in ({int}, {float}, {str})


class _Walk:
    __slots__ = ("ancestors", "changed", "opaque", "redacted", "room", "tagged")

    def __init__(self, room: int, redacted: dict[str, str]) -> None:
        self.room, self.redacted = room, redacted
        self.ancestors: set[int] = set()
        self.changed = self.opaque = self.tagged = False

    def need(self, size: int) -> None:
        if size > self.room:
            raise _TooLarge

    def text(self, text: str) -> str:
        if len(text) > self.room:
            raise _TooLarge
        safe = self.redacted.get(text)
        if safe is None:
            safe = self.redacted[text] = redact_text(text)
        self.room -= len(safe) if safe.isascii() else len(safe.encode())
        if self.room < 0:
            raise _TooLarge
        if safe != text:
            self.changed = True
        return safe

    def tag(self, tag: str, data: Any, kind: Kind | None = None) -> dict[str, Any]:
        self.tagged = True
        self.room -= 16
        if kind is None:
            return {TAG: tag, "v": data}
        self.room -= len(kind.path)
        return {TAG: tag, "v": data, "cls": kind.path}

    def give_up(self, kind: Kind) -> dict[str, Any]:
        self.opaque = True
        return self.tag("opaque", kind.name)

    def snapshot(self, value: Any, name: str | None) -> Any:
        self.room -= _MEMBER_BYTES
        if self.room < 0:
            raise _TooLarge
        if name and hidden_by_name(value, name):
            self.changed = True
            return BY_NAME
        kind = kind_of(value)
        family = kind.family
        if family == "str" and kind.cls is str:
            return self.text(value)
        if family in ("none", "bool") or (family == "int" and kind.cls is int and abs(value) < _MEMBER_INT):
            return value
        if family in ("str", "int", "float", "bytes"):
            data = self.scalar(value, kind)
        elif id(value) in self.ancestors or len(self.ancestors) >= _MAX_DEPTH:
            return self.give_up(kind)
        else:
            self.ancestors.add(id(value))
            data = (
                self.container(value, kind, name) if family in ("dict", "items") else self.other(value, kind)
            )
            self.ancestors.remove(id(value))
            if family not in ("dict", "items"):
                return data
        return data if kind.cls is kind.base else self.subclass(value, kind, data)

    def scalar(self, value: Any, kind: Kind) -> Any:
        if kind.family == "str":
            self.need(str.__len__(value))
            return self.text(str.__str__(value))
        if kind.family == "float":
            self.room -= 12
            real = float.__float__(value)
            return real if math.isfinite(real) else self.tag("float", repr(real))
        if kind.family == "int":
            bits = int.bit_length(value)
            self.room -= bits // 4
            self.need(0)
            return int.__index__(value) if bits < 64 else self.tag("int", hex(int.__index__(value)))
        self.need(kind.base.__len__(value) * 4 // 3)
        raw = self.text(text_of(value, self.room)).encode("latin-1")
        return self.tag(kind.base.__name__, binascii.b2a_base64(raw, newline=False).decode())

    def subclass(self, value: Any, kind: Kind, data: Any) -> Any:
        tagged = self.tag("subclass", data, kind)
        state = fields(value)
        if kind.cls is collections.defaultdict:
            factory = state.pop("default_factory")
            if any(factory is each for each in FACTORIES):
                tagged["factory"] = factory.__name__
            elif factory is not None:
                self.opaque = True
        self.opaque |= bool(state)
        return tagged

    def container(self, value: Any, kind: Kind, name: str | None) -> Any:
        self.need(kind.base.__len__(value) * _MEMBER_BYTES)
        if kind.family == "dict":
            entries = pairs(value, None)[1]
            if kind.cls is collections.OrderedDict and all(type(key) is str for key, _ in entries):
                entries = list(value.items())
            return self.mapping(entries, name)
        items = members(value, None)[1]
        names = tuple_fields(kind) or item_names(items)
        data = [self.snapshot(item, names[i] if i < len(names) else None) for i, item in enumerate(items)]
        if kind.base is collections.deque:
            return self.tag("deque", data) | {"maxlen": slot(kind.base, "maxlen", value)}
        return data if kind.base is list else self.tag(kind.base.__name__, data)

    def mapping(self, entries: list[tuple[Any, Any]], name: str | None) -> Any:
        rows, data = [], {}
        for key, item in entries:
            if type(key) is str and key not in NAMED_BY_CONTEXT and not strength(key):
                self.room -= _MEMBER_BYTES
                row = [self.text(key), self.snapshot(item, None)]
            else:
                row = [self.snapshot(key, None), self.snapshot(item, member_name(entries, key, name))]
            rows.append(row)
            if type(row[0]) is str:
                data[row[0]] = row[1]
        return data if len(data) == len(rows) and TAG not in data else self.tag("dict", rows)

    def other(self, value: Any, kind: Kind) -> Any:
        if kind.family == "leaf":
            return self.leaf(value, kind)
        if kind.family == "enum":
            return self.tag("enum", self.snapshot(fields(value)["_value_"], None), kind)
        if kind.family in ("record", "model"):
            stored = fields(value, self.room)
            entries = [pair for pair in stored.items() if not pair[0].startswith("__")]
            tagged = self.tag(kind.family, self.mapping(entries, None), kind)
            if kind.family == "model":
                given = stored.get("__pydantic_fields_set__") or ()
                tagged["unset"] = [self.text(key) for key, _ in entries if key not in given]
                tagged["private"] = self.snapshot(stored.get("__pydantic_private__"), None)
            return tagged
        if kind.family in ("array", "number") and kind.path.startswith("numpy:"):
            array = sys.modules["numpy"].asarray(value)
            if kind.name == kind.base.__name__ or kind.family == "number":
                self.need(max(array.nbytes, array.size * _MEMBER_BYTES))
                if array.dtype.kind in "biufcU" and (array.dtype.kind == "U" or array.dtype.char not in "gG"):
                    tagged = self.tag(kind.family, self.snapshot(array.tolist(), None))
                    return tagged | {"dt": array.dtype.str, "sh": list(array.shape)}
        return self.give_up(kind)

    def leaf(self, value: Any, kind: Kind) -> Any:
        tag = kind.base.__name__
        if kind.cls is not kind.base and not kind.path.startswith("pathlib"):
            self.opaque = True
            return self.tag("text", self.text(leaf_text(value)))
        if kind.cls is range:
            return self.tag(tag, self.snapshot([value.start, value.stop, value.step], None))
        if kind.cls is dt.timedelta:
            return self.tag(tag, [value.days, value.seconds, value.microseconds])
        text = self.text(leaf_text(value))
        self.opaque |= text.endswith(UNKNOWN_ZONE)
        tagged = self.tag(kind.name, text)
        return tagged | {"fold": 1} if tag in ("datetime", "time") and value.fold else tagged
