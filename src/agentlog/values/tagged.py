"""Turns a value into redacted, tagged JSON.

A tagged value is a dict with the key "$". A user's dict that has this key is stored as pairs under a tag.
"""

import binascii
import collections
import datetime as dt
import math
import sys
from typing import Any

from agentlog.values import plain_json
from agentlog.values.descriptors import tuple_fields
from agentlog.values.kinds import Kind, fields, kind_of, members, pairs, slot
from agentlog.values.leaves import UNKNOWN_ZONE, leaf_text
from agentlog.values.redaction.documents import (
    BY_NAME,
    NAMED_BY_CONTEXT,
    hidden_by_name,
    learn_unprinted_key,
    member_name,
    text_of,
)
from agentlog.values.redaction.names import strength
from agentlog.values.redaction.outlines import outline, reported
from agentlog.values.redaction.sequences import item_names
from agentlog.values.redaction.text import redact_start, redact_text

TAG = "$"
FACTORIES = (list, dict, set, int, float, str)
_MEMBER_BYTES = 8
_FLOAT_BYTES = 12
_MAX_DEPTH = 40
_MEMBER_INT = 10**6
_LOOKAHEAD = 10_000
"""Read past a cut, so that a secret which lies across it is still recognised."""
_LONG_LIST = 64
_BATCH = 256
_UNREDACTED_BYTES = 2_000_000


def flat_size(entries: list[tuple[Any, Any]]) -> int | None:
    """The room that a walk takes for a dict of scalars that needs no tag. None for any other dict."""
    size = _MEMBER_BYTES
    for key, item in entries:
        cls = type(item)
        if type(key) is not str or key == TAG or not key.isascii():
            return None
        size += 2 * _MEMBER_BYTES + len(key)
        if cls is str and item.isascii():
            size += len(item)
        elif cls is float and math.isfinite(item):
            size += _FLOAT_BYTES
        elif not (item is None or cls is bool or (cls is int and -_MEMBER_INT < item < _MEMBER_INT)):
            return None
    return size


class TooLarge(Exception):
    pass


class Walk:
    """One descent. When `room` bytes are used, it raises TooLarge, or else stops there if it `may_cut`."""

    __slots__ = (
        "ancestors", "batched", "changed", "is_cut", "may_cut", "opaque", "redacted", "room", "tagged",
    )  # fmt: skip

    def __init__(self, room: int, *, may_cut: bool = False) -> None:
        self.room, self.may_cut = room, may_cut
        self.redacted: dict[str, str] = {}
        """Each text that was redacted by itself, and what it became."""
        self.batched: list[str] = []
        """The texts that were found clean in batches."""
        self.ancestors: set[int] = set()
        self.changed = self.opaque = self.tagged = self.is_cut = False

    def need(self, size: int) -> None:
        if size > self.room:
            raise TooLarge

    def hides(self, value: Any, name: str) -> bool:
        return hidden_by_name(value, name)

    def stop(self) -> None:
        if not self.may_cut:
            raise TooLarge
        self.is_cut, self.room = True, -1

    def text(self, text: str, encoding: str = "utf-8") -> str:
        room = max(self.room, 0)
        if len(text) > room:
            self.stop()
            safe = self.redacted[text] = redact_start(text, room)
        elif (safe := self.redacted.get(text, "")) == "":
            safe = self.redacted[text] = redact_text(text)
        self.room -= len(safe) if safe.isascii() or encoding != "utf-8" else len(safe.encode())
        if self.room < 0:
            self.stop()
            return safe.removesuffix("…").encode(encoding)[:room].decode(encoding, "ignore")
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
            raise TooLarge
        if name and self.hides(value, name):
            self.changed = True
            shown = outline(value, name)
            self.tagged |= type(shown) is dict  # So it is not its own descriptor, which has the keys.
            if not reported(shown):
                return BY_NAME
            self.room -= len(str(shown))
            return shown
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
            return self.text(text_of(value, self.room + _LOOKAHEAD))
        if kind.family == "float":
            self.room -= _FLOAT_BYTES
            real = float.__float__(value)
            return real if math.isfinite(real) else self.tag("float", repr(real))
        if kind.family == "int":
            bits = int.bit_length(value)
            self.room -= bits // 4
            self.need(0)
            return int.__index__(value) if bits < 64 else self.tag("int", hex(int.__index__(value)))
        raw = self.text(text_of(value, self.room + _LOOKAHEAD), "latin-1").encode("latin-1")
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
        size = kind.base.__len__(value)
        if not self.may_cut:
            self.need(size * _MEMBER_BYTES)
        # A member takes two bytes at the least, so the room is used up before this many are.
        most = self.room // 2 + 1
        if kind.family == "dict":
            entries = pairs(value, most)[1]
            is_ordered = kind.cls is collections.OrderedDict and size <= most
            if is_ordered and all(type(key) is str for key, _ in entries):
                entries = list(value.items())
            return self.mapping(entries, name)
        items = members(value, most)[1]
        data = self.sequence(items, tuple_fields(kind) or item_names(items, name))
        if kind.base is collections.deque:
            return self.tag("deque", data) | {"maxlen": slot(kind.base, "maxlen", value)}
        return data if kind.base is list else self.tag(kind.base.__name__, data)

    def sequence(self, items: list[Any], names: tuple[str | None, ...]) -> list[Any]:
        data: list[Any] = []
        is_long = len(items) >= _LONG_LIST
        try:
            for start in range(0, len(items), _BATCH):
                batch = items[start : start + _BATCH]
                is_unnamed = is_long and not any(names[start:])
                # Only a few hundred secrets are remembered in any case.
                if is_unnamed and (copy := plain_json.clean_copy(batch, self.room, learns=not start)):
                    data += copy.items
                    self.batched += copy.texts
                    self.room -= copy.size
                    self.changed |= copy.is_redacted
                    continue
                for index, item in enumerate(batch, start):
                    data.append(self.snapshot(item, names[index] if index < len(names) else None))
        except TooLarge:
            self.stop()
        return data

    def mapping(self, entries: list[tuple[Any, Any]], name: str | None) -> Any:
        rows, data = [], {}
        try:
            for key, item in entries:
                if type(key) is str and key not in NAMED_BY_CONTEXT and not strength(key):
                    self.room -= _MEMBER_BYTES
                    row = [self.text(key), self.snapshot(item, None)]
                else:
                    row = [self.snapshot(key, None), self.snapshot(item, member_name(entries, key, name))]
                rows.append(row)
                if type(row[0]) is str:
                    data[row[0]] = row[1]
        except TooLarge:
            self.stop()
        return data if len(data) == len(rows) and TAG not in data else self.tag("dict", rows)

    def other(self, value: Any, kind: Kind) -> Any:
        if kind.family == "leaf":
            return self.leaf(value, kind)
        if kind.family == "enum":
            return self.tag("enum", self.snapshot(fields(value)["_value_"], None), kind)
        if kind.family in ("record", "model"):
            stored = fields(value, self.room)
            learn_unprinted_key(value, stored)
            entries = [pair for pair in stored.items() if not pair[0].startswith("__")]
            tagged = self.tag(kind.family, self.mapping(entries, None), kind)
            if kind.family == "model" and not self.is_cut:
                given = stored.get("__pydantic_fields_set__") or ()
                tagged["unset"] = [self.text(key) for key, _ in entries if key not in given]
                tagged["private"] = self.snapshot(stored.get("__pydantic_private__"), None)
            return tagged
        if kind.family in ("array", "number") and kind.path.startswith("numpy:"):
            array = sys.modules["numpy"].asarray(value)
            fits = max(array.nbytes, array.size * _MEMBER_BYTES) <= self.room
            is_plain = array.dtype.kind in "biufcU" and array.dtype.char not in "gG"
            if fits and is_plain and (kind.name == kind.base.__name__ or kind.family == "number"):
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


class _UnredactedWalk(Walk):
    __slots__ = ()

    def hides(self, value: Any, name: str) -> bool:
        return kind_of(value).family not in ("str", "bytes") and hidden_by_name(value, name)

    def text(self, text: str, encoding: str = "utf-8") -> str:
        self.need(len(text))
        self.room -= len(text)
        return text


def unredacted(value: object, snapshot: Any) -> Any:
    """The value's snapshot with its texts as they were, for `redact_events`. It must never be stored."""
    try:
        return None if snapshot is None else _UnredactedWalk(_UNREDACTED_BYTES).snapshot(value, None)
    except Exception:
        return snapshot
