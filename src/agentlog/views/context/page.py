"""Fits lines, each of which can be written shorter or longer, into a token budget."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from agentlog.views import tokens

LEAST_ROOM = 2
MOST_ROOM = 8_000
_PATIENCE = 8
_ROOMY = 400
_AMPLE = 1_000
_RANDOM_ID = re.compile(r"(?<=sess_)[0-9a-f]{8,32}\b|(?<=@)[0-9a-f]{7}\b")
_DEAREST_ID = "1a" * 16


@dataclass(slots=True, eq=False)
class Entry:
    write: Callable[[int], str]
    """Takes the room, which is about how many characters one value may have. Gives whole lines."""
    place: tuple[int, ...]
    """Where it stands on the page."""
    room: int = 0
    text: str = ""
    cost: int = 0


class Page:
    def __init__(self, budget: int, *, is_quick: bool = False) -> None:
        """A quick page takes each byte for a token. It holds less, and never loads the token tables."""
        self.budget = budget
        self._entries: dict[Entry, None] = {}
        self._spent = 0
        # A text has no more tokens than bytes, so a short page never loads the token tables.
        self._measure: Callable[[str], int] = _size
        self._may_count_tokens = not is_quick

    def __contains__(self, entry: Entry) -> bool:
        return entry in self._entries

    def is_roomy(self) -> bool:
        """Whether it can hold a failure and steps besides."""
        return self.budget >= _ROOMY

    def is_small(self) -> bool:
        """Whether types and other detail would crowd out steps."""
        return self.budget < _AMPLE

    def is_empty(self) -> bool:
        return not self._entries

    def show(self, entry: Entry, room: int, *, least: int = LEAST_ROOM) -> bool:
        """Gives the entry as much of that room as fits. Says whether it is on the page."""
        if room <= entry.room or self._put(entry, room):
            return True
        if not entry.room and (least >= room or not self._put(entry, least)):
            return False
        while room > entry.room * 1.05 + 1:
            between = max(int((room * entry.room) ** 0.5), entry.room + 1)
            if not self._put(entry, between):
                room = between
        return True

    def show_each(self, entries: Iterable[Entry], room: int) -> None:
        """Each with at least half that room. Stops asking for entries once the page is plainly full."""
        misses = 0
        for entry in entries:
            misses += not self.show(entry, room, least=max(LEAST_ROOM, room // 2))
            if misses >= _PATIENCE:
                return

    @contextmanager
    def keeping_back(self, share: float) -> Iterator[None]:
        kept = int(self.budget * share)
        self.budget -= kept
        try:
            yield
        finally:
            self.budget += kept

    def fill(self) -> None:
        """Shares out what is left, evenly."""
        room = 32
        while room < MOST_ROOM:
            room *= 3
            for entry in self._entries:
                if not self.has_spare(0.02):
                    return
                self.show(entry, room)

    def has_spare(self, share: float) -> bool:
        return self._may_count_tokens or self.budget - self._spent > self.budget * share

    def rewrite(self, entry: Entry) -> None:
        """For an entry whose text depends on the rest of the page. It stays as it was if it grew too much."""
        if entry in self:
            self._put(entry, entry.room)

    def text(self) -> str:
        return "".join(entry.text for entry in sorted(self._entries, key=lambda entry: entry.place))

    def _put(self, entry: Entry, room: int) -> bool:
        text = entry.write(room)
        if text != entry.text:
            if self._may_count_tokens and self._spent - entry.cost + _size(text) > self.budget:
                self._count_tokens()
            cost = self._measure(text)
            if self._spent - entry.cost + cost > self.budget:
                return False
            self._spent += cost - entry.cost
            entry.text, entry.cost = text, cost
        entry.room = room
        self._entries[entry] = None
        return True

    def _count_tokens(self) -> None:
        self._measure, self._may_count_tokens = _token_cost, False
        for entry in self._entries:
            entry.cost = _token_cost(entry.text)
        self._spent = sum(entry.cost for entry in self._entries)


def _size(text: str) -> int:
    return len(text.encode())


def _token_cost(text: str) -> int:
    """A session's id or a commit costs the most that one can, so that equal runs get equal lines."""
    return tokens.estimate(_RANDOM_ID.sub(lambda found: _DEAREST_ID[: len(found[0])], text))
