"""A little about a run that says which searches cannot match it, so that most runs need not be read again."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from agentlog.journal.recording import Recording
from agentlog.views import fields
from agentlog.views.search import Query, texts_by_step

COMMON_FIELDS = ("status", "tag", "name", "tool", "model", "err", "ms", "agent", "task")
MAX_CHARS_OF_A_FIELD = 50_000


class RunIndex:
    """It never rules out a run that matches. Fields beyond the common ones are added when first asked for."""

    def __init__(self, recording: Recording) -> None:
        texts = {text for _, texts in texts_by_step(recording) for text in texts}
        self._words = " ".join({word for text in texts for word in text.casefold().split()})
        named = {name for step in recording.steps for name in (*step.args, *step.fields)}
        self._heads = tuple({"args", "fields", *(name.partition(".")[0] for name in named)})
        self._values: dict[str, list[list[Any]] | None] = {}
        """By field, what the steps have in it. None if that is too much to keep."""
        self.chars = len(self._words)
        self.add(COMMON_FIELDS, recording)

    def add(self, names: Iterable[str], recording: Recording) -> None:
        for name in names:
            if name not in self._values:
                distinct = {repr(values): values for values in self._read(name, recording) if values}
                chars = sum(map(len, distinct))
                self._values[name] = list(distinct.values()) if chars <= MAX_CHARS_OF_A_FIELD else None
                self.chars += chars if chars <= MAX_CHARS_OF_A_FIELD else 0

    def may_match(self, query: Query) -> bool:
        if not all(piece in self._words for word in query.words for piece in word.split()):
            return False
        known = ((each, self._values_of(each.field)) for each in query.filters)
        return all(values is None or any(map(each.passes, values)) for each, values in known)

    def may_have(self, field: str) -> bool:
        return self._values_of(field) != []

    def _read(self, field: str, recording: Recording) -> Iterator[list[Any]]:
        if field in COMMON_FIELDS and field not in self._heads:  # The same, several times quicker.
            found = {fields.BUILT_IN[field](step, recording) for step in recording.steps}
            return ([data] for data in found if data is not None)
        return (fields.values_of(field, step, recording) for step in recording.steps)

    def _values_of(self, field: str) -> list[list[Any]] | None:
        head = fields.path_of(field).partition(".")[0]
        return self._values.get(field) if head in self._heads or fields.is_built_in(head) else []
