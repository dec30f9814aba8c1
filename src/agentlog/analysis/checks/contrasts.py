"""Among values that should be alike, the few that are not."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Generator, Hashable, Iterator, Sequence
from decimal import Decimal
from itertools import compress, islice
from operator import itemgetter
from typing import Any, NamedTuple

from agentlog.analysis.findings import Path
from agentlog.analysis.typed_values import read_numbers
from agentlog.short_text import clip, compact, parsed
from agentlog.values import Descriptor, plain

LEAST = 5
ODD_SHARE = 0.1
FAR = 30
"""How many times larger or smaller than all the others a number must be."""
_MAX_FIELDS = 24
_SAMPLE = 50
_MOST_TEXTS = 1_000
_CHARS_READ = 400
_DIGITS = re.compile(r"(?:[\d.-]|,(?=\d))+")
_NUMBER = re.compile(r"(?<![\w.-])-?\d{1,15}(?:[.,]\d{1,20}){0,5}(?![\w-])")
_PLAIN_NUMBER = re.compile(r"(?<![\d.])-?\d+(?:\.\d+)?")
_A_ROW = re.compile(r"\[\d|[^\W\d],\S|\d,[^\W\d]")
_SIGNED = re.compile(
    r"(?i)(?:^|_)(?:lat|latitude|lon|lng|longitude|temp|temperature|delta|change|offset)(?:$|_)"
)
_TYPE_NAMES: dict[Any, str] = {"NoneType": "None", "int": "number", "float": "number"}


class Contrast(NamedTuple):
    place: int
    kind: str
    text: str
    path: Path
    alike: int

    def field_of(self, item: Any) -> Any:
        """What stands at its path there, or else Ellipsis."""
        for key in self.path:
            item = item.get(key, ...) if type(item) is dict else ...
        return item


class Column(NamedTuple):
    """Values that should be alike."""

    values: list[Any]
    places: Sequence[int]
    """Of each value, among all that are compared."""
    noun: str = "calls"
    path: Path = ()
    least: int = LEAST
    """Fewer values than this have nothing usual."""

    def where(self, are_kept: list[bool]) -> Column:
        values, places = (list(compress(each, are_kept)) for each in (self.values, self.places))
        return self._replace(values=values, places=places)

    def contrast(self, at: int, kind: str, text: str, alike: int = 1) -> Contrast:
        field = f"{'.'.join(self.path)}: " if self.path else ""
        return Contrast(self.places[at], kind, field + text, self.path, alike)


def among_results(
    types: list[str], data: list[Any], describe: Callable[[int], Descriptor], least: int = LEAST
) -> Iterator[Contrast]:
    """Takes the type and the snapshot of each result, and a way to get the descriptor at a place."""
    if len(data) < least:
        return
    column = yield from _of_usual_type(Column(data, range(len(data)), least=least), types)
    usual = _type_name(types[column.places[0]])
    if "sh" in describe(column.places[0]):
        for key, kind in (("sh", "odd_shape"), ("dt", "odd_type"), ("k", "odd_keys")):
            yield from _minority(column, [str(describe(at).get(key)) for at in column.places], kind)
        return
    if usual == "number":  # NaN is stored as a tagged record, and has its own finding.
        column = column.where([type(each) is not dict for each in column.values])
    elif usual != "dict":
        column = column._replace(values=list(map(parsed if usual == "str" else plain, column.values)))
    yield from among_values(column)


def among_values(column: Column) -> Iterator[Contrast]:
    if len(column.values) < column.least:
        return
    column = yield from _of_usual_type(column, list(map(type, column.values)))
    values = column.values
    kind = type(values[0])
    if kind in (str, list, dict) and not all(values):
        yield from _minority(column, ["not empty" if value else "empty" for value in values], "odd_empty")
    if kind in (int, float):
        yield from far_numbers(column)
    if kind is str and len(values) <= _MOST_TEXTS:
        yield from far_numbers_in_texts(column)
    if kind in (int, float, str, bool):
        yield from _minority(column, values, "odd_value", lambda odd, usual: (_quoted(odd), _quoted(usual)))
    elif kind is list and _commonest(lengths := list(map(len, values))) > 1:
        yield from _minority(column, lengths, "odd_shape", lambda odd, usual: (f"length {odd}", f"{usual}"))
    elif kind is list and all(len(value) == 1 for value in values):  # As a query gives one cell.
        cells = among_values(column._replace(values=[_comparable(value[0]) for value in values]))
        yield from (one for one in cells if one.kind == "odd_type" and one.path == column.path)
    elif kind is dict:
        yield from _of_records(column)


def _of_usual_type(column: Column, types: list[Any]) -> Generator[Contrast, None, Column]:
    """Yields the few values of another type, and returns the rest."""
    name_of = {kind: _type_name(kind) for kind in set(types)}
    if len(set(name_of.values())) == 1:
        return column
    usual = _commonest(names := list(map(name_of.__getitem__, types)))
    yield from _minority(column, names, "odd_type")
    return column.where([name == usual for name in names])


def _of_records(column: Column) -> Iterator[Contrast]:
    usual = _commonest(list(map(tuple, _sample(column.values))))
    keys = set(usual)
    if any(record.keys() != keys for record in column.values):
        yield from _minority(column, list(map(frozenset, column.values)), "odd_keys", _key_difference)
        column = column.where([record.keys() >= keys for record in column.values])
    for key in islice(usual, _MAX_FIELDS) if len(column.path) < 2 else ():
        members = list(map(itemgetter(key), column.values))
        members = list(map(_comparable, members)) if dict in map(type, members) else members
        yield from among_values(column._replace(values=members, path=(*column.path, key)))


class NaN:
    """Stands for a float that is no number, or infinite. As plain data, it would be text."""


def _comparable(member: Any) -> Any:
    return NaN() if type(member) is dict and member.get("$") == "float" else plain(member)


def far_numbers(column: Column) -> Iterator[Contrast]:
    """The one negative number, or one that is far from all the others."""
    numbers = column.values
    low, high = min(numbers), max(numbers)
    for number in (low, high) if len(numbers) >= LEAST and low < high and max(-low, high) < 1e300 else ():
        at = numbers.index(number)
        others = numbers[:at] + numbers[at + 1 :]
        least, most = min(others), max(others)
        is_tiny = 0 < number * FAR < least and most < least * FAR
        is_signed = _SIGNED.search("_".join(column.path))
        if (number < 0 <= least and not is_signed) or is_tiny or 0 < most * FAR < number:
            text = f"{number:g}, the other {len(others)} {column.noun} gave {least:g} to {most:g}"
            yield column.contrast(at, "odd_size", text)


def far_numbers_in_texts(column: Column) -> Iterator[Contrast]:
    """Among texts that differ only in their numbers, as Decimals and sentences of one pattern do."""
    forms = [_DIGITS.sub("", text[:_CHARS_READ]) for text in column.values]
    for form in (form for form, count in Counter(forms).items() if count >= LEAST):
        alike = column.where([each == form for each in forms])
        for numbers in _columns_of_numbers([text[:_CHARS_READ] for text in alike.values]):
            yield from far_numbers(alike._replace(values=list(map(float, numbers))))


def _columns_of_numbers(texts: list[str]) -> Iterator[Sequence[str | Decimal]]:
    """As in 2,090.00 or 21,50. In JSON and in a row of cells, a comma parts two numbers."""
    is_a_row = any(map(_A_ROW.search, texts))
    for spelt in zip(*map(_NUMBER.findall, texts), strict=False):
        if not is_a_row and any("," in one for one in spelt) and (numbers := read_numbers(spelt)):
            yield numbers
        else:
            yield from zip(*map(_PLAIN_NUMBER.findall, spelt), strict=False)


def _minority(
    column: Column,
    marks: Sequence[Hashable],
    kind: str,
    wording: Callable[[Any, Any], tuple[str, str]] = lambda odd, usual: (odd, usual),
) -> Iterator[Contrast]:
    total = len(marks)
    usual = _commonest(_sample(marks))
    if total < column.least or not 0 < total - marks.count(usual) <= max(1, total * ODD_SHARE):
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


def _sample(items: Sequence[Any]) -> Sequence[Any]:
    return items[:: len(items) // _SAMPLE + 1 | 1]


def _commonest(marks: Sequence[Any]) -> Any:
    return marks[0] if marks.count(marks[0]) * 2 > len(marks) else Counter(marks).most_common(1)[0][0]


def _type_name(kind: Any) -> Any:
    """Of a class, or of a descriptor's name for one."""
    name = getattr(kind, "__name__", kind)
    return _TYPE_NAMES.get(name, name)


def _quoted(value: object) -> str:
    return compact(clip(value, 40) if type(value) is str else value)
