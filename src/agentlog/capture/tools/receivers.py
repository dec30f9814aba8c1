"""Tells apart the objects that a wrapped method is called on, without recording what they hold."""

from __future__ import annotations

import weakref
from contextlib import suppress
from itertools import count

from agentlog.values.kinds import fields

MOST_REMEMBERED = 1_000
_MOST_FIELDS = 30


class Receivers:
    def __init__(self) -> None:
        self._numbers = count(1)
        self._by_id: dict[int, tuple[weakref.ref[object], int]] = {}
        self._by_state: dict[int, int] = {}

    def number_of(self, receiver: object) -> int:
        """From 1. An object keeps its number as it changes, and one that was made alike shares it."""
        if (known := self._by_id.get(id(receiver))) and known[0]() is receiver:
            return known[1]
        if len(self._by_id) + len(self._by_state) > MOST_REMEMBERED:
            self._by_id, self._by_state = {}, {}
        held = fields(receiver, _MOST_FIELDS).values()
        state = hash(tuple(one for one in held if type(one) is str or type(one) is int))
        number = self._by_state.get(state) or self._by_state.setdefault(state, next(self._numbers))
        with suppress(TypeError):  # It has slots, and none for a weak reference.
            self._by_id[id(receiver)] = weakref.ref(receiver), number
        return number
