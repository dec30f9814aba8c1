"""Descriptors: a small, redacted account of any value."""

import math
from typing import Any

import msgspec

from agentlog import settings
from agentlog.values import arrays
from agentlog.values.kinds import Descriptor, Kind, fields, kind_of, members, pairs, slot, viewed
from agentlog.values.leaves import leaf_text, name_of
from agentlog.values.oddities import number_figures, odd_type, survey
from agentlog.values.redaction import known
from agentlog.values.redaction.documents import (
    BY_NAME,
    hidden_by_name,
    key_name,
    learn_unprinted_key,
    member_name,
    text_of,
)
from agentlog.values.redaction.names import strength
from agentlog.values.redaction.outlines import outline, reported
from agentlog.values.redaction.sequences import item_names
from agentlog.values.redaction.text import redact_start, redact_text
from agentlog.values.short_descriptors import cut, shrink

MAX_BYTES = 1024
WHOLE_TEXT = 200
_NESTED_TEXT = 80
WHOLE_ITEMS = 12
_PREVIEW = 3
_KEYS = 24
_FEW_FIELDS = 6
_DEPTH = 4
_SCAN = 10_000
_NESTED_SCAN = 200
_ROOM = 600
_SUMMARIES = {
    "array": arrays.summarize_array,
    "table": arrays.summarize_table,
    "tensor": arrays.summarize_tensor,
}
_INLINE = frozenset(("none", "bool", "int", "float", "leaf", "number"))


def describe(value: object, name: str | None = None) -> Descriptor:
    """Never raises, and runs none of the value's code. `name` is what the program calls the value."""
    return describe_with(value, name, {})


def describe_redacted(text: str) -> Descriptor:
    """For text that has just been redacted, and need not be searched again."""
    if settings.current().shapes_only:
        return describe(text)
    return text_descriptor("str", len(text), text)


def describe_with(value: object, name: str | None, redacted: dict[str, str]) -> Descriptor:
    """`redacted` holds texts that a snapshot has just redacted."""
    try:
        learned = known.secrets.learned
        found = _Walk(redacted).describe(value, name, 0)
        if learned is not known.secrets.learned:
            found = _Walk({}).describe(value, name, 0)
        for level in range(4):
            small = shrink(found, level)
            if len(msgspec.json.encode(small)) <= MAX_BYTES:
                return small
        return {"t": found["t"]}
    except Exception:
        return {"t": "?"}


def text_descriptor(type_name: str, length: int, redacted: str, room: int = WHOLE_TEXT) -> Descriptor:
    if length <= room or (len(redacted) <= room and not redacted.endswith("…")):
        return {"t": type_name, "v": redacted}
    return {"t": type_name, "n": length, "v": cut(redacted, room)}


class _Walk:
    """One descent into a value. It spends `room`, roughly in characters, and stops when that is gone."""

    def __init__(self, redacted: dict[str, str]) -> None:
        self.redacted = redacted
        self.room = _ROOM
        self.ancestors: set[int] = set()
        self.shapes_only = settings.current().shapes_only

    def describe(self, value: Any, name: str | None, depth: int) -> Descriptor:
        kind = kind_of(value)
        self.room -= 4
        try:
            if self.shapes_only:
                return self.sizes(value, kind)
            if name and hidden_by_name(value, name):
                return {"t": kind.name, **_hidden(outline(value, name), depth)}
            return {"t": kind.name, **self.details(value, kind, name, depth)}
        except Exception:
            # A collection that another thread changed, a half-built object, a describer that failed.
            return {"t": kind.name}

    def sizes(self, value: Any, kind: Kind) -> Descriptor:
        found: Descriptor = {"t": kind.name}
        if kind.family in _SUMMARIES:
            found |= _SUMMARIES[kind.family](value)[0]
        elif kind.family == "view" and kind_of(viewed(value)).family == "dict":
            found["n"] = dict.__len__(viewed(value))
        elif kind.family in ("str", "bytes", "dict", "items"):
            found["n"] = kind.base.__len__(value)
            if kind.family == "items" and found["n"]:
                found["it"] = survey(members(value, _SCAN)[1])[0]
        return found

    def details(self, value: Any, kind: Kind, name: str | None, depth: int) -> Descriptor:
        family = kind.family
        if family == "none":
            return {}
        if family in _INLINE:
            return {"v": self.scalar(value, kind)}
        if family in ("str", "bytes"):
            return self.text(value, kind, depth)
        if family == "named":
            title = name_of(value)
            return {"v": cut(redact_start(title, _NESTED_TEXT), _NESTED_TEXT)} if title else {}
        if family == "enum":
            stored = fields(value)
            return {"v": self.brief(stored["_name_"] or stored["_value_"], None, depth + 1)}
        if id(value) in self.ancestors or depth >= _DEPTH or self.room <= 0:
            return self.sizes(value, kind)
        self.ancestors.add(id(value))
        try:
            return self.compound(value, kind, name, depth)
        finally:
            self.ancestors.remove(id(value))

    def compound(self, value: Any, kind: Kind, name: str | None, depth: int) -> Descriptor:
        if kind.family == "custom":
            return {"v": self.brief(kind.describer(value), None, depth)} if kind.describer else {}
        if kind.family in _SUMMARIES:
            sizes, content = _SUMMARIES[kind.family](value)
            self.room -= 40
            if kind.family == "table" and kind.base.__name__ == "Series":
                content = _by_labels(content, *arrays.series_labels(value))
            return sizes | {key: self.figure(key, item, depth) for key, item in content.items()}
        if kind.family == "view":
            return self.view(viewed(value), kind.base.__name__, name, depth)
        if kind.family == "dict":
            return self.mapping(*pairs(value, _NESTED_SCAN if depth else _SCAN), name, depth)
        if kind.family == "items":
            labels = tuple_fields(kind)
            if not labels:
                return self.sequence(value, name, depth)
            entries = list(zip(labels, members(value, len(labels))[1], strict=False))
        elif kind.family == "exception":
            arguments = slot(BaseException, "args", value)
            return {"v": self.brief(arguments[0] if len(arguments) == 1 else arguments, None, depth)}
        else:
            learn_unprinted_key(value, held := fields(value))
            stored = [pair for pair in held.items() if not pair[0].startswith("__")]
            if kind.family == "object":  # A database connection holds a dozen exception classes.
                stored = [pair for pair in stored if not issubclass(type(pair[1]), type)]
            entries = [pair for pair in stored if not pair[0].startswith("_")] or stored
            if kind.family == "model" and len(entries) > _FEW_FIELDS:
                given = fields(value).get("__pydantic_fields_set__") or ()
                entries = [(key, item) for key, item in entries if item is not None or key in given]
            if not entries or (kind.family == "object" and depth > 1):
                return {}
        return self.mapping(len(entries), entries, None, depth)

    def view(self, behind: Any, which: str, name: str | None, depth: int) -> Descriptor:
        if kind_of(behind).family != "dict":
            return {}
        size, entries = pairs(behind, _NESTED_SCAN if depth else _SCAN)
        if which in ("mappingproxy", "dict_items", "Row"):
            return self.mapping(size, entries, name, depth)
        if which == "dict_keys":
            return self.collection(size, [key for key, _ in entries], {}, depth)
        names = {index: key_name(key) for index, (key, _) in enumerate(entries)}
        return self.collection(size, [item for _, item in entries], names, depth)

    def figure(self, key: str, item: Any, depth: int) -> Any:
        if key == "k":
            return [self.key(label) for label in item]
        if type(item) is dict:
            rows = list(item.items())[:WHOLE_ITEMS]
            return {
                self.key(k): self.brief(v, self.key(k) if key != "nan" else None, depth + 1) for k, v in rows
            }
        return [self.brief(each, None, depth + 1) for each in item] if type(item) is list else item

    def scalar(self, value: Any, kind: Kind) -> Any:
        if kind.family == "bool":
            return value
        if kind.family == "int":
            bits = int.bit_length(value)
            number = int.__index__(value)
            return number if bits < 64 else str(number) if bits < 256 else f"<{bits} bits>"
        if kind.family == "float":
            real = float.__float__(value)
            return real if math.isfinite(real) else repr(real)
        if kind.family == "number":
            item = kind.base.item(value)
            return self.brief(arrays.short_number(item), None, _DEPTH) if type(item) is not kind.cls else None
        return cut(redact_start(leaf_text(value), WHOLE_TEXT), WHOLE_TEXT)

    def text(self, value: Any, kind: Kind, depth: int) -> Descriptor:
        room = WHOLE_TEXT if depth < 2 and self.room > _ROOM // 2 else _NESTED_TEXT
        start = text_of(value, 10_000)
        safe = self.redacted.get(start) or redact_start(start, room)
        length = kind.base.__len__(value)
        if kind.family == "bytes":
            safe = cut(safe, 48).encode("unicode_escape").decode().replace("\\u2026", "…")
            found = {"n": length, "v": safe}
        else:
            found = text_descriptor(kind.name, length, safe, room)
        self.room -= len(found["v"])
        return found

    def brief(self, value: Any, name: str | None, depth: int) -> Any:
        """A member as it stands in its parent: bare where JSON can say it, else as a descriptor."""
        found = self.describe(value, name, depth)
        family = kind_of(value).family
        if family == "none":
            return None
        bare = family in _INLINE or family == "str" or (family in ("dict", "items") and "n" not in found)
        if "v" in found and (bare or found["v"] == BY_NAME):
            return found["v"]
        self.room -= 16
        return found

    def key(self, key: object) -> str:
        kind = kind_of(key)
        if kind.family in ("str", "bytes"):
            text = cut(redact_start(text_of(key, 10_000), 60), 60)
        else:
            shown = self.brief(key, None, _DEPTH - 1)
            text = shown if type(shown) is str else cut(redact_text(msgspec.json.encode(shown).decode()), 60)
        self.room -= len(text)
        return text

    def mapping(self, size: int, entries: list[tuple[Any, Any]], name: str | None, depth: int) -> Descriptor:
        shown: dict[str, Any] = {}
        for key, item in entries[:_KEYS]:
            if self.room <= 0:
                break
            shown[self.key(key)] = self.brief(item, member_name(entries, key, name), depth + 1)
        # JSON writes every key as text, so that 7 would pass for "7".
        first = kind_of(entries[0][0] if entries else "")
        found: Descriptor = {} if first.family == "str" else {"kt": first.name}
        if len(shown) == size:
            return found | {"v": shown}
        found["n"] = size
        if size <= _KEYS:
            return found | {"k": [self.key(key) for key, _ in entries], "preview": shown}
        found["preview"] = dict(list(shown.items())[: WHOLE_ITEMS // 2])
        found["it"], odd = survey([item for _, item in entries])
        if odd:
            key, item = entries[odd[0]]
            found["odd"] = self.odd(self.key(key), odd[1], item, member_name(entries, key, name), depth)
        return found | ({"sampled": len(entries)} if len(entries) < size else {})

    def sequence(self, value: Any, name: str | None, depth: int) -> Descriptor:
        size, items = members(value, _NESTED_SCAN if depth else _SCAN)
        found = self.collection(size, items, dict(enumerate(item_names(items, name))), depth)
        if "sampled" in found and "odd" not in found and not depth and (far := odd_type(value)):
            found["odd"] = self.odd(*far, None, depth)
        return found

    def collection(self, size: int, items: list[Any], names: dict[int, str | None], depth: int) -> Descriptor:
        shown = []
        for index, item in enumerate(items[: size if size <= WHOLE_ITEMS else _PREVIEW]):
            if self.room <= 0:
                break
            shown.append(self.brief(item, names.get(index), depth + 1))
        whole = len(shown) == size
        if whole and (depth or size < 3):
            return {"v": shown}
        item_type, odd = survey(items)
        found: Descriptor = (
            {"v": shown} if whole else {"n": size, "it": item_type, "preview": shown[:_PREVIEW]}
        )
        if odd:
            found["odd"] = self.odd(odd[0], odd[1], items[odd[0]], names.get(odd[0]), depth)
        if not whole:
            found |= {key: self.figure(key, item, depth) for key, item in number_figures(items).items()}
        return found | ({"sampled": len(items)} if len(items) < size else {})

    def odd(self, place: int | str, count: int, item: object, name: str | None, depth: int) -> Descriptor:
        if depth == 0:
            self.room = max(self.room, _ROOM // 3)
        found = {"i": place, **shrink(self.describe(item, name, depth + 1), 1)}
        return {**found, "count": count} if count > 1 else found


def _hidden(shown: Any, depth: int) -> Descriptor:
    """A comparison knows by the marker in `v` that two such values may differ unseen."""
    if depth or type(shown) is not dict or BY_NAME not in str(shown):
        return {"v": shown}
    errors = reported(shown)
    return {"v": BY_NAME, "k": list(shown)} | ({"preview": errors} if errors else {})


def _by_labels(content: dict[str, Any], title: object, labels: list[object]) -> dict[str, Any]:
    """A Series is a column, with one name, or a row, with a name for each item."""
    key = "v" if "v" in content else "preview"
    names = [title if type(title) is str and strength(title) else key_name(label) for label in labels]
    if not any(name and strength(name) for name in names):
        return content
    named = zip(content.get(key, ()), names, strict=False)
    return {key: [BY_NAME if name and hidden_by_name(item, name) else item for item, name in named]}


def tuple_fields(kind: Kind) -> tuple[str, ...]:
    if kind.base is tuple:
        for cls in slot(type, "__mro__", kind.cls):
            labels = slot(type, "__dict__", cls).get("_fields")
            if type(labels) is tuple:
                return labels
    return ()
