"""Finds steps by free text and by filters on their fields, one recording at a time."""

from __future__ import annotations

import math
import operator
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

from agentlog.analysis import exchanges
from agentlog.analysis.comparison.canonical import canonical
from agentlog.analysis.comparison.contents import said_in_reply, whole
from agentlog.analysis.errors import errors_in
from agentlog.analysis.histories import Histories
from agentlog.analysis.origins.sightings import leaves
from agentlog.analysis.passages import passages, unescaped
from agentlog.journal.lookup import nearest
from agentlog.journal.reader import JournalError
from agentlog.journal.recording import Recording, SessionLog, Step
from agentlog.short_text import parsed
from agentlog.views import fields
from agentlog.views.listing import Row

MAX_NAMES_REMEMBERED = 5_000

_FILTER = re.compile(r"\s*([^\W\d][\w.\[\]-]*)\s*(!=|<=|>=|==|=|<|>|~)\s*(.*?)\s*", re.DOTALL)
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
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
            texts = (text for data in found for text in (as_text(data), *_texts(data)))
            return any(self.wanted.casefold() in text.casefold() for text in texts)
        return any(map(self._is_in_order if self.sign in _ORDERS else self._equals, items))

    def _equals(self, data: Any) -> bool:
        text, wanted = as_text(data).casefold(), self.wanted.casefold()
        if fields.ALIASES.get(self.field, self.field) in _BY_PREFIX and text.startswith(wanted):
            return True
        if (self.field, wanted, text) == ("status", "failed", "error"):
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
        self.unmet = [field for field in dict.fromkeys(named) if not fields.is_built_in(field)]
        """The fields that no step has had so far."""
        self._names = set(fields.BUILT_IN)
        self.found: list[str] = []
        """For each word, the text that holds it in the step that matched last."""

    def matches(self, recording: Recording) -> Iterator[Step]:
        for step, its_texts in texts_by_step(recording):
            if self.unmet:
                self._look_for_fields(step, recording)
            if all(each.passes(fields.values_of(each.field, step, recording)) for each in self.filters):
                texts = list(its_texts) if self.words else []
                holders = (
                    next((text for text in texts if word in text.casefold()), None) for word in self.words
                )
                self.found = [text for text in holders if text is not None]
                if len(self.found) == len(self.words):
                    yield step

    def matches_run(self, row: Row) -> bool:
        """Of a session's row. Its words are looked for in the id, the names, the command and the notes."""
        named = (row["id"], row["agent"], row["task"], row["command"], *row["notes"])
        text = "\n".join(filter(None, named)).casefold()
        has_failed = row["status"] in ("error", "failures", "incomplete")
        known = {name: [row[name]] for name in ("agent", "task", "command") if row[name]}
        known |= {"session": [row["id"]], "status": [row["status"], *["failed"] * has_failed]}
        return all(word in text for word in self.words) and all(
            each.passes(known.get(each.field, [])) for each in self.filters
        )

    def check_fields(self) -> None:
        """Once all is read: a field that no step has is a slip, not an empty result."""
        for field in self.unmet[:1]:
            inside = sorted(name for name in self._names if name.endswith(f".{field}"))
            hint = f'; did you mean "{inside[0]}"?' if inside else nearest(field, self._names)
            raise JournalError(f'no step has a field "{field}"{hint}')

    def _look_for_fields(self, step: Step, recording: Recording) -> None:
        self.unmet = [field for field in self.unmet if not fields.values_of(field, step, recording)]
        if len(self._names) < MAX_NAMES_REMEMBERED:
            self._names.update(fields.names_in(step))


def search(recordings: Iterable[Recording], query: Query) -> Iterator[tuple[Step, Recording]]:
    for recording in recordings:
        yield from ((step, recording) for step in query.matches(recording))
    query.check_fields()


def texts_by_step(recording: Recording) -> Iterator[tuple[Step, Iterator[str]]]:
    """A step's texts are made only if they are read, which must be before the next step's."""
    sessions: dict[SessionLog, _SessionTexts] = defaultdict(_SessionTexts)
    return ((step, sessions[step.session].of(step)) for step in recording.steps)


class _SessionTexts:
    """All that a view can show of a step. A message counts where it is new, so that it is found once."""

    def __init__(self) -> None:
        self._histories = Histories()
        self._replies: set[int] = set()

    def of(self, step: Step) -> Iterator[str]:
        yield from filter(None, (step.name, step.session.info.agent, step.session.info.task))
        yield from _texts(step.fields)
        yield from _texts({name: whole(value) for name, value in step.args.items()})
        yield from _texts(whole(step.result)) if step.result else ()
        yield from _texts(exchanges.new_input(step))
        for each in passages(step, self._histories):
            if each.is_written:
                self._replies.add(hash(as_text(each.data)))
            is_echo = each.is_copy and each.role == "prompt" and hash(as_text(each.data)) in self._replies
            if each.role not in ("args", "result") and not is_echo:
                yield from _texts(each.data)
        if step.answer:
            yield from _texts([step.answer.model or "", step.answer.id or "", *step.answer.finish])
            yield said_in_reply(step) or ""
            yield from _citations(bytes(step.answer.body))
        if head := self._histories.head(step):
            yield from _texts({key: head.body[key] for key in ("metadata", "user") if key in head.body})
            settings = head.prompt.settings.items()
            yield from _texts({key: item for key, item in settings if type(item) in (str, list)})
        for error in errors_in(step.failure.error) if step.failure else ():
            yield f"{error.type}: {error.message}"
            yield from (f"{each.file}:{each.line} {each.function} {each.code}" for each in error.frames)


def _citations(reply: bytes) -> Iterator[str]:
    for path, leaf in leaves(parsed(reply.decode())) if b"citation" in reply else ():
        if type(leaf) is str and ("citations" in path or "annotations" in path):
            yield leaf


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
        if (inner := parsed(data)) is not data:
            yield from _texts(inner)
        elif type(data) is str and (plain := unescaped(data)) != data:
            yield plain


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
