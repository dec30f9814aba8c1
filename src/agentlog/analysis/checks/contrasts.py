"""Among values that should be alike, the few that are not."""

from __future__ import annotations

import math
import re
import string
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress, islice
from operator import itemgetter
from typing import Any

import msgspec

from agentlog.analysis.checks.oddity import Kind, Path
from agentlog.short_text import clip, compact, parsed
from agentlog.values import Value, plain

LEAST = 5
ODD_SHARE = 0.1
FAR = 30
"""How many times larger or smaller than all the others a number must be."""
GAP = 3
"""An outlier is this many times further from the others than they are spread."""
MOST_ITEMS = 2_000
_MAX_FIELDS = 24
_SAMPLE = 50
_LONGEST_FORM = 40
_LONGEST_TWIN = 80
_TYPE_NAMES: dict[Any, str] = {"NoneType": "None", "int": "number", "float": "number"}
_DIGITS = str.maketrans(string.digits, "9" * 10)
_LETTERS = str.maketrans(string.ascii_letters, "a" * 26 + "A" * 26)
# A year that comes first is kept apart, so that 2031-11-19 is not of the form of 19-11-2031.
_RUNS = re.compile(r"^(9999)(?=[-/.]99?[-/.]9)|([9aA])\2+")


@dataclass(frozen=True, slots=True)
class Contrast:
    index: int
    kind: Kind
    text: str
    path: Path
    count: int = 1


@dataclass(frozen=True, slots=True)
class _Column:
    values: list[Any]
    indexes: Sequence[int]
    """Of each value, among all that are compared."""
    noun: str = "calls"
    path: Path = ()
    are_snapshots: bool = True
    """In these "$" marks a tag. In plain data it is a key like any other."""

    def where(self, is_kept: list[bool]) -> _Column:
        values, indexes = list(compress(self.values, is_kept)), list(compress(self.indexes, is_kept))
        return replace(self, values=values, indexes=indexes)

    def contrast(self, place: int, kind: Kind, text: str, count: int = 1) -> Contrast:
        at = f"{'.'.join(self.path)}: " if self.path else ""
        return Contrast(self.indexes[place], kind, at + text, self.path, count)


def among_results(results: list[Value]) -> Iterator[Contrast]:
    column = _Column(results, range(len(results)))
    types = [result.d.get("t") for result in results]
    if len(results) < LEAST:
        yield from _lone_type(column, [_TYPE_NAMES.get(name, name) for name in types])
        return
    usual = _commonest(types)
    if types.count(usual) < len(types):
        yield from _minority(column, [_TYPE_NAMES.get(name, name) for name in types], "type")
        if usual not in ("int", "float"):
            column = column.where([name == usual for name in types])
    if "sh" in column.values[0].d:
        marks: tuple[tuple[str, Kind], ...] = (("sh", "shape"), ("dt", "type"), ("k", "keys"))
        for key, kind in marks:
            yield from _minority(column, [str(result.d.get(key)) for result in column.values], kind)
        ranges = [result.d.get("range") for result in column.values]
        is_flat = [type(ends) is list and ends[0] == ends[-1] for ends in ranges]
        yield from _minority(column, ["all one value" if flat else "varied" for flat in is_flat], "value")
    else:
        column = replace(column, values=[result.data for result in column.values])
        yield from _of_texts(column) if usual == "str" else _of_values(column)


def among_arguments(calls: list[dict[str, Value]]) -> Iterator[Contrast]:
    """A program varies what it passes on purpose, so a rare number is not enough."""
    records = [{name: value.data for name, value in args.items() if value.kept == "exact"} for args in calls]
    for odd in _of_values(_Column(records, range(len(records)))):
        if odd.path and (odd.kind != "value" or type(records[odd.index].get(odd.path[0])) in (str, bool)):
            yield replace(odd, text=f"argument {odd.text}".replace(" calls gave ", " calls had "))


def among_texts(texts: list[str]) -> Iterator[Contrast]:
    return _of_texts(_Column(texts, range(len(texts))))


def among_items(data: Any) -> Iterator[tuple[Contrast, Any]]:
    """In a list, or in the lists that a record holds: the first contrast of each, with its item."""
    is_snapshot = type(data) is list or (type(data) is dict and "$" not in data)
    data = data if is_snapshot else parsed(plain(data))
    for items in lists_in(data):
        column = _Column(items[:MOST_ITEMS], range(MOST_ITEMS), "items", (), is_snapshot)
        found = [*_of_values(column), *_repeats(column)]
        if first := min(found, key=lambda one: (one.kind == "outlier", one.count), default=None):
            item = plain(items[first.index]) if is_snapshot else items[first.index]
            yield replace(first, text=f"item {first.index}: {first.text}"), item


def _lone_type(column: _Column, types: list[Any]) -> Iterator[Contrast]:
    """So few calls give only a hint."""
    counts = Counter(types).most_common()
    if len(counts) == 2 and counts[0][1] > 2 and counts[1][1] == 1:
        (usual, _), (odd, _) = counts
        yield column.contrast(types.index(odd), "value", f"{odd} in 1 of {len(types)} calls, usually {usual}")


def _of_texts(column: _Column) -> Iterator[Contrast]:
    sample = column.values[:_SAMPLE]
    if 2 * sum(str(text).startswith(("{", "[")) for text in sample) > len(sample):
        column = replace(column, values=list(map(parsed, column.values)), are_snapshots=False)
        yield from _minority(column, _type_names(list(map(type, column.values))), "type")
    yield from _of_values(column)


def _of_values(column: _Column) -> Iterator[Contrast]:
    if len(column.values) < LEAST:
        return
    types = set(map(type, column.values))
    if types == {dict} and len(layouts := set(map(tuple, column.values))) == 1 and "$" not in layouts.pop():
        yield from _of_fields(column, column.values[0], is_uniform=True)
        return
    if (
        dict in types
        and column.are_snapshots
        and any(type(one) is dict and "$" in one for one in column.values)
    ):
        column = replace(column, values=list(map(plain, column.values)), are_snapshots=False)
        types = set(map(type, column.values))
    if len(types) > 1:
        each = list(map(type, column.values))
        if column.path or column.noun == "items":
            yield from _minority(column, _type_names(each), "type")
        usual = _commonest(each)
        types = {int, float} if usual in (int, float) else {usual}
        column = column.where(list(map(types.__contains__, each)))
    values = column.values
    if len(values) < LEAST:
        return
    if types <= {str, list, dict} and not all(values):
        yield from _minority(column, ["not empty" if value else "empty" for value in values], "empty")
    if types <= {int, float}:
        yield from _far_numbers(column)
    if types <= {int, float, str, bool}:
        yield from _minority(column, values, "value", lambda odd, usual: (_quoted(odd), _quoted(usual)))
    if str in types:
        yield from _odd_forms(column)
    elif list in types and _commonest(lengths := list(map(len, values))) > 1:
        yield from _minority(column, lengths, "shape", lambda odd, usual: (f"length {odd}", f"{usual}"))
    elif dict in types:
        yield from _minority(column, list(map(frozenset, values)), "keys", _key_difference)
        yield from _of_fields(column, _commonest(list(map(tuple, values))), is_uniform=False)


def _of_fields(column: _Column, keys: Iterable[str], *, is_uniform: bool) -> Iterator[Contrast]:
    records = column.values
    for key in islice(keys, _MAX_FIELDS) if len(column.path) < 2 else ():
        having = column if is_uniform else column.where([key in record for record in records])
        if len(having.values) * 2 > len(records):
            members = list(map(itemgetter(key), having.values))
            yield from _of_values(replace(having, values=members, path=(*column.path, key)))


def _minority(
    column: _Column,
    marks: Sequence[Hashable],
    kind: Kind,
    wording: Callable[[Any, Any], tuple[str, str]] = lambda odd, usual: (odd, usual),
) -> Iterator[Contrast]:
    total = len(marks)
    if total < LEAST:
        return
    usual = _commonest(marks[:: total // _SAMPLE + 1 | 1])
    if not 0 < total - marks.count(usual) <= max(1, total * ODD_SHARE):
        return
    places = [place for place, mark in enumerate(marks) if mark != usual]
    counts = Counter(marks[place] for place in places)
    for place in places:
        odd, rest = wording(marks[place], usual)
        text = f"{odd} in {counts[marks[place]]} of {total} {column.noun}" + (
            f", usually {rest}" * bool(rest)
        )
        # Many values that each differ in their own way are no more surprising than many of one.
        yield column.contrast(place, kind, text, len(places) if kind == "value" else counts[marks[place]])


def _odd_forms(column: _Column) -> Iterator[Contrast]:
    """Of ids, dates and amounts: those with another unit or prefix, or else other separators or case."""
    texts = column.values
    sample = [text.translate(_DIGITS) for text in texts[:_SAMPLE] if len(text) <= _LONGEST_FORM]
    if 2 * sum("9" in mask for mask in sample) <= min(len(texts), _SAMPLE):
        return
    masks = "\0".join(texts).translate(_DIGITS).split("\0")
    distinct = set(masks)
    for letters in ({}, _LETTERS) if len(masks) == len(texts) else ():
        forms = {mask: _RUNS.sub(r"\1\2", mask[: 2 * _LONGEST_FORM].translate(letters)) for mask in distinct}
        if len(set(forms.values())) == 1:
            return
        marks = list(map(forms.__getitem__, masks))
        if found := list(
            _minority(column, marks, "form", partial(_like, dict(zip(marks, texts, strict=True))))
        ):
            yield from found
            return


def _like(examples: dict[str, str], odd: str, usual: str) -> tuple[str, str]:
    return f"written like {_quoted(examples[odd])}", f"like {_quoted(examples[usual])}"


def _far_numbers(column: _Column) -> Iterator[Contrast]:
    """The one negative number, or one that is far from all the others."""
    numbers = column.values
    low, high = min(numbers), max(numbers)
    for number in (low, high) if low < high and max(-low, high) < 1e300 else ():
        if numbers.count(number) > 1:
            continue
        place = numbers.index(number)
        others = numbers[:place] + numbers[place + 1 :]
        least, most = min(others), max(others)
        spread = most / least if least > 0 else math.inf
        is_tiny = spread < (FAR if number else 2) and 0 <= number * FAR < least
        is_far = number < 0 <= least or is_tiny or 0 < most * FAR < number
        if is_far or 0 < GAP * (most - least) < max(number - most, least - number):
            text = f"{number:g}, the other {len(others)} {column.noun} gave {least:g} to {most:g}"
            yield column.contrast(place, "size" if is_far else "outlier", text)


def _repeats(column: _Column) -> Iterator[Contrast]:
    """A record that is there twice, or whose first field is, where nearly all are there once."""
    records = column.values
    if type(records[0]) is not dict or "$" in records[0]:
        return
    key = next(iter(records[0]), None)
    if twins := first_repeat(records):
        yield column.contrast(twins[1], "row", f"the same as item {twins[0]}")
    elif twins := first_repeat([one.get(key) if type(one) is dict else one for one in records]):
        other = clip(compact(plain(records[twins[0]])), _LONGEST_TWIN)
        yield column.contrast(twins[1], "row", f"the same {key} as item {twins[0]}, {other}")


def first_repeat(items: list[Any]) -> tuple[int, int] | None:
    """The places of an item and of its repeat, if few are repeated."""
    first: dict[bytes, int] = {}
    places = [first.setdefault(msgspec.json.encode(item), at) for at, item in enumerate(items)]
    again = [at for at, place in enumerate(places) if place != at]
    return (places[again[0]], again[0]) if 0 < len(again) <= max(1, len(places) * ODD_SHARE) else None


def lists_in(data: Any) -> list[list[Any]]:
    """The list itself, or the lists that a record holds."""
    members = islice(data.values(), _MAX_FIELDS) if type(data) is dict else [data]
    return [items for items in members if type(items) is list and len(items) >= LEAST]


def _key_difference(odd: frozenset[str], usual: frozenset[str]) -> tuple[str, str]:
    sides = {"lacks": usual - odd, "has": odd - usual}
    return " and ".join(f"{verb} {', '.join(sorted(keys)[:4])}" for verb, keys in sides.items() if keys), ""


def _commonest(marks: Sequence[Any]) -> Any:
    return marks[0] if marks.count(marks[0]) * 2 > len(marks) else Counter(marks).most_common(1)[0][0]


def _type_names(types: list[type]) -> list[str]:
    names = {kind: _TYPE_NAMES.get(kind.__name__, kind.__name__) for kind in set(types)}
    return list(map(names.__getitem__, types))


def _quoted(value: object) -> str:
    return compact(clip(value, _LONGEST_FORM) if type(value) is str else value)
