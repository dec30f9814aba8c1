"""Sketches: quick, small copies of values, which are described and redacted only if they are kept.

Describing a value costs many times more than a line of a program, and most traced values are never read. A
sketch holds no object that can change or has a finalizer, and making one runs none of the value's code.
"""

from __future__ import annotations

import functools
from collections.abc import Hashable
from itertools import islice
from typing import Any, NamedTuple

from agentlog.values.descriptors import WHOLE_ITEMS, describe, tuple_fields
from agentlog.values.kinds import Descriptor, Kind, fields, kind_of, slot
from agentlog.values.leaves import name_of
from agentlog.values.redaction.documents import BY_NAME, hidden_by_name, redact_data
from agentlog.values.redaction.names import is_secret_name
from agentlog.values.redaction.text import marker

Sketch = Any
"""A number, a short text or another constant as it is; else a tuple of its kind, its size and its content."""

MISSING: Any = object()
SHORTEST_PIECE = 4
_SHORT_TEXT = 200
_TEXT = 10_000
"""As much as a descriptor reads, so that a secret at its end is still recognised."""
_NESTED_ITEMS = 8
_FIELDS = 24
_HEAD, _TAIL = 4, 3
_COST_OF_DESCRIBING = 40
_CONSTANT = frozenset(("leaf", "enum", "number"))
_DESCRIBED_AT_ONCE = frozenset(("array", "table", "tensor", "custom"))
_NOT_DATA = ("_pytest.", "os:_Environ", "logging:")
_PART_OF_A_SECRET = marker("known")


class Secrets(NamedTuple):
    """Texts whose pieces are hidden too, since code may take them apart."""

    texts: tuple[str, ...] = ()
    shortest: int = SHORTEST_PIECE

    def have(self, piece: str) -> bool:
        return len(piece) >= self.shortest and any(piece in text for text in self.texts)


_NO_SECRETS = Secrets()


class Sketcher:
    __slots__ = ("cost", "depth")

    def __init__(self, depth: int) -> None:
        self.depth = depth
        """How many levels of containers and objects are copied."""
        self.cost = 0
        """Rises with the time and the memory that the sketches have taken."""

    def sketch(self, value: Any, depth: int = 0) -> Sketch:
        cls = type(value)
        if cls is str:
            if len(value) <= _SHORT_TEXT:
                return value
        elif cls is int or value is None or cls is bool or cls is float:
            return value
        kind = kind_of(value)
        family = kind.family
        if family in _CONSTANT:
            return value
        self.cost += 1
        if family == "str" or family == "bytes":
            size = kind.base.__len__(value)
            self.cost += min(size, _TEXT) // _SHORT_TEXT
            return kind, size, kind.base.__getitem__(value, slice(_TEXT))
        if depth >= self.depth:
            return kind, None, None
        try:
            return self._compound(value, kind, depth + 1)
        except RuntimeError:  # Another thread changed it.
            return kind, None, None

    def _compound(self, value: Any, kind: Kind, depth: int) -> Sketch:
        family, base, sketch = kind.family, kind.base, self.sketch
        most = WHOLE_ITEMS if depth == 1 else _NESTED_ITEMS
        if family == "items":
            size = base.__len__(value)
            if size > most and depth == 1 and base in (list, tuple):
                items = kind.base.__getitem__(value, slice(_HEAD)) + kind.base.__getitem__(
                    value, slice(-_TAIL, None)
                )
            else:
                items = islice(base.__iter__(value), most)
            return kind, size, [sketch(item, depth) for item in items]
        if family == "dict":
            entries = islice(dict.items(value), most)
            return (
                kind,
                dict.__len__(value),
                [(sketch(key, depth), sketch(item, depth)) for key, item in entries],
            )
        if family == "named":
            return kind, None, name_of(value)
        if family == "int" or family == "float":
            return kind, None, int.__index__(value) if family == "int" else float.__float__(value)
        if family == "exception":
            return kind, None, [sketch(item, depth) for item in slot(BaseException, "args", value)[:3]]
        if family in _DESCRIBED_AT_ONCE or family == "view":
            self.cost += _COST_OF_DESCRIBING * (depth == 1)
            return kind, None, describe(value) if depth == 1 else None
        if kind.path == "re:Match":
            return kind, None, {"match": sketch(value[0], depth)}
        if kind.path == "re:Pattern":
            return kind, None, {"pattern": sketch(value.pattern, depth)}
        if kind.path.startswith(_NOT_DATA):
            return kind, None, None
        self.cost += 1
        stored = fields(value, _FIELDS if depth == 1 else _NESTED_ITEMS)
        return kind, None, {name: sketch(item, depth) for name, item in stored.items()}


def attribute(value: object, name: str) -> Any:
    """What the instance itself stores under that name, or MISSING."""
    for key, member in kind_of(value).slots:
        try:
            if key == name:
                return member.__get__(value)
            if key == "__dict__" and (found := dict.get(member.__get__(value), name, MISSING)) is not MISSING:
                return found
        except (AttributeError, TypeError):
            continue
    return MISSING


def describe_sketch(sketch: Sketch, name: str | None, secrets: Secrets = _NO_SECRETS) -> Descriptor:
    if type(sketch) is not tuple:
        is_named = name and type(sketch) is str and hidden_by_name(sketch, name)
        return describe(sketch if is_named else _rebuilt(sketch, secrets), name)
    kind, size, content = sketch
    if type(content) is dict and (kind.family in _DESCRIBED_AT_ONCE or kind.family == "view"):
        return {"t": kind.name, "v": BY_NAME} if name and is_secret_name(name) else dict(redact_data(content))
    found = describe(_rebuilt(sketch, secrets, is_top=True), name) | {"t": kind.name}
    if size is not None and size > len(content) and found.get("v") != BY_NAME:
        found["n"] = size
        if kind.family in ("items", "dict"):
            found = {key: item for key, item in found.items() if key in ("t", "n", "v", "preview")}
            if type(items := found.get("v")) is list and len(items) == _HEAD + _TAIL:
                items[_HEAD] = "…"  # It was copied only because it may name the next as a secret.
    return found


def _rebuilt(sketch: Sketch, secrets: Secrets, *, is_top: bool = False) -> Any:
    """A stand-in that is described as the value would have been. Some rules of redaction need exact types."""
    if type(sketch) is not tuple:
        return _PART_OF_A_SECRET if type(sketch) is str and secrets.have(sketch) else sketch
    kind, size, content = sketch
    if content is None:
        return _stand_in(kind.name, object)()
    if kind.family in ("str", "bytes", "named", "int", "float"):
        text = (
            content if kind.family == "str" else content.decode("latin-1") if kind.family == "bytes" else ""
        )
        return _PART_OF_A_SECRET if secrets.have(text) else content
    is_cut = size is not None and size > len(content) and not is_top
    if kind.family == "dict":
        entries = [(_key(key, secrets), _rebuilt(item, secrets)) for key, item in content]
        return dict(entries + [("…", size - len(content))] * is_cut)
    if type(content) is dict:
        record = _stand_in(kind.name, object)()
        # Only its first fields fit a short line, and flags say the least.
        ordered = sorted(content.items(), key=lambda pair: pair[1] is None or type(pair[1]) is bool)
        vars(record).update({name: _rebuilt(item, secrets) for name, item in ordered})
        return record
    items = [_rebuilt(item, secrets) for item in content]
    if kind.family == "exception":
        return _stand_in(kind.name, BaseException)(*items)
    if (labels := tuple_fields(kind)) and size == len(items):
        return dict(zip(labels, items, strict=False))
    return (tuple if kind.base is tuple else list)(items + ["…"] * is_cut)


def _key(sketch: Sketch, secrets: Secrets) -> Any:
    key = _rebuilt(sketch, secrets)
    return key if isinstance(key, Hashable) else object()


@functools.lru_cache(maxsize=1024)
def _stand_in(name: str, base: type) -> Any:
    return type(name, (base,), {"__dataclass_fields__": {}} if base is object else {})
