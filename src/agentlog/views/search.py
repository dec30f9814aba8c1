"""Finds steps by free text and by filters on their fields, one recording at a time."""

from __future__ import annotations

import math
import operator
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

from agentlog.journal.lookup import nearest
from agentlog.journal.reader import JournalError
from agentlog.journal.recording import Recording, Step
from agentlog.views import fields
from agentlog.views.comparison.contents import canonical, whole

MAX_NAMES_REMEMBERED = 5_000

_FILTER = re.compile(r"\s*([^\W\d][\w.\[\]-]*)\s*(!=|<=|>=|==|=|<|>|~)\s*(.*?)\s*", re.DOTALL)
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_SEARCHED = ("name", "err", "err_msg", "result", "response", "prompt", "stdout", "stderr", "agent", "task")
_BY_PREFIX = ("commit", "session")


@dataclass(frozen=True, slots=True)
class Filter:
    field: str
    sign: str
    wanted: str

    def passes(self, found: list[Any]) -> bool:
        """A step without the field passes no filter on it. A list passes by any of its items."""
        items = [item for data in found for item in (data if type(data) is list else [data])]
        if self.sign == "!=":
            return bool(found) and not any(map(self._equals, items))
        if self.sign == "~":
            return any(self.wanted.casefold() in as_text(data).casefold() for data in found)
        return any(map(self._is_in_order if self.sign in _ORDERS else self._equals, items))

    def _equals(self, data: Any) -> bool:
        text, wanted = as_text(data).casefold(), self.wanted.casefold()
        if fields.ALIASES.get(self.field, self.field) in _BY_PREFIX and text.startswith(wanted):
            return True
        if type(data) in (int, float) and "*" not in wanted:
            return text == wanted or (data == _number(wanted) and abs(data) < 2**53)
        if "*" in wanted:
            return fnmatchcase(text, re.sub(r"[\[?]", r"[\g<0>]", wanted))
        return text == wanted or (data is None and wanted == "none")

    def _is_in_order(self, data: Any) -> bool:
        if self.field == "timestamp":
            return bool(_ORDERS[self.sign](as_text(data), self.wanted.replace(" ", "T")))
        number = _number(data)
        return number is not None and _ORDERS[self.sign](number, float(self.wanted))


class Query:
    """`terms` are filters or words; `texts` are words whatever signs they hold. A step must match all."""

    def __init__(self, terms: Sequence[str], texts: Sequence[str] = (), uses: Sequence[str] = ()) -> None:
        """`uses` are further fields that the caller will read, and that must exist too."""
        read = [_filter(term) or term for term in terms]
        self.filters = [each for each in read if isinstance(each, Filter)]
        self.words = [each.casefold() for each in (*read, *texts) if isinstance(each, str)]
        named = (*(each.field for each in self.filters), *uses)
        self._unmet = [field for field in dict.fromkeys(named) if not fields.is_built_in(field)]
        self._names = set(fields.BUILT_IN)

    def matches(self, recording: Recording) -> Iterator[Step]:
        for step in recording.steps:
            if self._unmet:
                self._look_for_fields(step, recording)
            if all(each.passes(fields.values_of(each.field, step, recording)) for each in self.filters):
                text = "\n".join(searched_texts(step)).casefold() if self.words else ""
                if all(word in text for word in self.words):
                    yield step

    def check_fields(self) -> None:
        """Once all is read: a field that no step has is a slip, not an empty result."""
        for field in self._unmet[:1]:
            inside = sorted(name for name in self._names if name.endswith(f".{field}"))
            hint = f'; did you mean "{inside[0]}"?' if inside else nearest(field, self._names)
            raise JournalError(f'no step has a field "{field}"{hint}')

    def _look_for_fields(self, step: Step, recording: Recording) -> None:
        self._unmet = [field for field in self._unmet if not fields.values_of(field, step, recording)]
        if len(self._names) < MAX_NAMES_REMEMBERED:
            self._names.update(fields.names_in(step))


def search(recordings: Iterable[Recording], query: Query) -> Iterator[tuple[Step, Recording]]:
    for recording in recordings:
        yield from ((step, recording) for step in query.matches(recording))
    query.check_fields()


def searched_texts(step: Step) -> Iterator[str]:
    """Of a request, only the messages that were new, so that one message is found once."""
    named = {name: whole(value) for name, value in step.args.items()} | step.fields
    for name, data in named.items():
        yield from (f"{name}={text}" for text in _texts(data))
    for name in _SEARCHED:
        if (data := fields.BUILT_IN[name](step, None)) is not None:
            yield from _texts(data)


def as_text(data: Any) -> str:
    return data if type(data) is str else canonical(data)


def _texts(data: Any) -> Iterator[str]:
    """Leaf by leaf, since JSON would escape the quotes and line breaks that a user searches for."""
    if type(data) is dict:
        yield from (f"{key}={text}" for key, item in data.items() for text in _texts(item))
    elif type(data) is list:
        yield from (text for item in data for text in _texts(item))
    else:
        yield as_text(data)


def _filter(term: str) -> Filter | None:
    match = _FILTER.fullmatch(term)
    if match is None:
        return None
    field, sign, wanted = match.groups()
    if len(wanted) > 1 and wanted[0] == wanted[-1] and wanted[0] in "'\"":
        wanted = wanted[1:-1]
    if sign in _ORDERS and field != "timestamp" and _number(wanted) is None:
        raise JournalError(
            f'"{term}" needs a number after {sign}; to search for that text, give it as --text'
        )
    return Filter(field, sign, wanted)


def _number(data: Any) -> float | None:
    try:
        number = float(data) if type(data) in (int, float, str) else math.nan
    except (ValueError, OverflowError):
        return None
    return None if math.isnan(number) else number
