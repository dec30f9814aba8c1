"""Among values that should be alike, the few that are not."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import islice
from operator import itemgetter
from typing import Any, NamedTuple

from agentlog.analysis.findings import Path
from agentlog.short_text import clip, compact, parsed
from agentlog.values import Value, plain

LEAST = 5
ODD_SHARE = 0.1
FAR = 30
"""How many times larger or smaller than all the others a number must be."""
_MAX_FIELDS = 24
_SAMPLE = 50
_TYPE_NAMES: dict[Any, str] = {"NoneType": "None", "int": "number", "float": "number"}


class Contrast(NamedTuple):
    place: int
    kind: str
    text: str
    path: Path
    alike: int


class Column(NamedTuple):
    """Values that should be alike."""

    values: list[Any]
    places: Sequence[int]
    """Of each value, among all that are compared."""
    noun: str = "calls"
    path: Path = ()

    def where(self, is_kept: Callable[[Any], bool]) -> Column:
        kept = [at for at, value in enumerate(self.values) if is_kept(value)]
        return self._replace(values=[self.values[at] for at in kept], places=[self.places[at] for at in kept])

    def contrast(self, at: int, kind: str, text: str, alike: int = 1) -> Contrast:
        field = f"{'.'.join(self.path)}: " if self.path else ""
        return Contrast(self.places[at], kind, field + text, self.path, alike)


def among_results(results: list[Value]) -> Iterator[Contrast]:
    if len(results) < LEAST:
        return
    column = Column(results, range(len(results)))
    types = [_TYPE_NAMES.get(name, name) for name in (result.d.get("t") for result in results)]
    usual = _commonest(types)
    if types.count(usual) < len(types):
        yield from _minority(column, types, "odd_type")
        column = column.where(lambda result: _TYPE_NAMES.get(result.d.get("t"), result.d.get("t")) == usual)
    if "sh" in column.values[0].d:
        for key, kind in (("sh", "odd_shape"), ("dt", "odd_type"), ("k", "odd_keys")):
            yield from _minority(column, [str(result.d.get(key)) for result in column.values], kind)
    else:
        if usual == "number":  # NaN is stored as a tagged record, and has its own finding.
            column = column.where(lambda result: type(result.data) is not dict)
        data = [result.data for result in column.values]
        read = parsed if usual == "str" else plain if usual not in ("dict", "number") else None
        yield from among_values(column._replace(values=list(map(read, data)) if read else data))


def among_values(column: Column) -> Iterator[Contrast]:
    if len(column.values) < LEAST:
        return
    types = set(map(type, column.values))
    if len(types) > 1 and types != {int, float}:
        usual = _commonest(names := list(map(_type_name, column.values)))
        yield from _minority(column, names, "odd_type")
        column = column.where(lambda value: _type_name(value) == usual)
    values = column.values
    kind = type(values[0])
    if kind in (str, list, dict) and not all(values):
        yield from _minority(column, ["not empty" if value else "empty" for value in values], "odd_empty")
    if kind in (int, float):
        yield from far_numbers(column)
    if kind in (int, float, str, bool):
        yield from _minority(column, values, "odd_value", lambda odd, usual: (_quoted(odd), _quoted(usual)))
    elif kind is list and _commonest(lengths := list(map(len, values))) > 1:
        yield from _minority(column, lengths, "odd_shape", lambda odd, usual: (f"length {odd}", f"{usual}"))
    elif kind is dict:
        yield from _of_records(column)


def _of_records(column: Column) -> Iterator[Contrast]:
    layouts = list(map(tuple, column.values))
    usual = _commonest(layouts)
    if layouts.count(usual) < len(layouts):
        yield from _minority(column, list(map(frozenset, layouts)), "odd_keys", _key_difference)
        column = column.where(lambda record: record.keys() >= {*usual})
    for key in islice(usual, _MAX_FIELDS) if len(column.path) < 2 else ():
        members = list(map(itemgetter(key), column.values))
        members = list(map(plain, members)) if dict in map(type, members) else members
        yield from among_values(column._replace(values=members, path=(*column.path, key)))


def far_numbers(column: Column) -> Iterator[Contrast]:
    """The one negative number, or one that is far from all the others."""
    numbers = column.values
    low, high = min(numbers), max(numbers)
    for number in (low, high) if len(numbers) >= LEAST and low < high and max(-low, high) < 1e300 else ():
        at = numbers.index(number)
        others = numbers[:at] + numbers[at + 1 :]
        least, most = min(others), max(others)
        is_tiny = 0 < number * FAR < least and most < least * FAR
        if number < 0 <= least or is_tiny or 0 < most * FAR < number:
            text = f"{number:g}, the other {len(others)} {column.noun} gave {least:g} to {most:g}"
            yield column.contrast(at, "odd_size", text)


def _minority(
    column: Column,
    marks: Sequence[Hashable],
    kind: str,
    wording: Callable[[Any, Any], tuple[str, str]] = lambda odd, usual: (odd, usual),
) -> Iterator[Contrast]:
    total = len(marks)
    usual = _commonest(marks[:: total // _SAMPLE + 1 | 1])
    if total < LEAST or not 0 < total - marks.count(usual) <= max(1, total * ODD_SHARE):
        return
    places = [at for at, mark in enumerate(marks) if mark != usual]
    counts = Counter(marks[at] for at in places)
    for at in places:
        odd, rest = wording(marks[at], usual)
        text = f"{odd} in {counts[marks[at]]} of {total} {column.noun}" + f", usually {rest}" * bool(rest)
        # Many values that each differ in their own way are no more surprising than many of one.
        yield column.contrast(at, kind, text, len(places) if kind == "odd_value" else counts[marks[at]])


def _key_difference(odd: frozenset[str], usual: frozenset[str]) -> tuple[str, str]:
    sides = {"lacks": usual - odd, "has": odd - usual}
    return " and ".join(f"{verb} {', '.join(sorted(keys)[:4])}" for verb, keys in sides.items() if keys), ""


def _commonest(marks: Sequence[Any]) -> Any:
    return marks[0] if marks.count(marks[0]) * 2 > len(marks) else Counter(marks).most_common(1)[0][0]


def _type_name(value: object) -> str:
    return _TYPE_NAMES.get(type(value).__name__, type(value).__name__)


def _quoted(value: object) -> str:
    return compact(clip(value, 40) if type(value) is str else value)
