"""What a collection's items have in common, and which of them differs."""

import math
import operator
from collections import Counter
from collections.abc import Iterator
from itertools import compress, count, islice, repeat
from typing import Any

from agentlog.values.kinds import kind_of, slot

_NUMBERS = ("int", "float")
_ROWS = 500
_TYPE_SCAN = 1_000_000
_FEW = 10_000


def _rarest(marks: list[Any]) -> tuple[int, int] | None:
    """The first index and the count of what differs from at least two thirds of the marks."""
    usual, alike = Counter(marks).most_common(1)[0]
    if alike == len(marks) or alike * 3 < len(marks) * 2:
        return None
    return next(index for index, mark in enumerate(marks) if mark != usual), len(marks) - alike


def _form(item: Any) -> Any:
    kind = kind_of(item)
    if kind.family == "array":
        return slot(kind.base, "shape", item)
    if kind.family == "dict" and dict.__len__(item) <= 30:
        entries = list(dict.items(item))
        return frozenset((key, _type_mark(member)) for key, member in entries if type(key) is str)
    return kind.base.__len__(item) if kind.family in ("items", "dict") else None


def _type_mark(item: object) -> str:
    name = kind_of(item).name
    return "number" if name in _NUMBERS else name


def survey(items: list[Any]) -> tuple[str, tuple[int, int] | None]:
    """The usual item type, and the odd one out by type, or else by shape, length or keys."""
    names = [kind_of(item).name for item in items]
    counts = Counter(names)
    odd = _rarest(["number" if name in _NUMBERS else name for name in names]) if len(counts) > 1 else None
    if odd:
        return counts.most_common(1)[0][0], odd
    if kind_of(items[0]).family in ("array", "dict", "items"):
        odd = _rarest([_form(item) for item in items[:_ROWS]])
    return "|".join(name for name, _ in counts.most_common(3)), odd


def odd_type(value: Any) -> tuple[int, int, Any] | None:
    """The index, count and first of the items of another type, in a collection too long to survey."""
    base = kind_of(value).base

    def items() -> Iterator[Any]:
        return islice(base.__iter__(value), _TYPE_SCAN)

    usual = type(next(items()))
    # Identity, since comparing or hashing a class can run its metaclass.
    differs = list(islice(compress(count(), map(operator.is_not, map(type, items()), repeat(usual))), _FEW))
    if not 0 < len(differs) < _FEW:
        return None
    scanned = list(islice(items(), differs[-1] + 1))
    mark = _type_mark(next(items()))
    odd = [index for index in differs if _type_mark(scanned[index]) != mark]
    return (odd[0], len(odd), scanned[odd[0]]) if odd else None


def number_figures(items: list[Any]) -> dict[str, Any]:
    floats = [item for item in items if type(item) is float]
    numbers = [item for item in floats if not math.isnan(item)]
    figures: dict[str, Any] = {"nan": len(floats) - len(numbers)} if len(numbers) < len(floats) else {}
    numbers += [item for item in items if type(item) is int]
    if len(numbers) * 2 > len(items):
        figures["range"] = [min(numbers), max(numbers)]
    return figures
