"""Text that differs between any two runs of one program: UUIDs, timestamps, and addresses in a repr."""

from __future__ import annotations

import re
from collections.abc import Container, Sequence
from functools import cached_property

from agentlog.analysis.histories import Histories
from agentlog.analysis.passages import passages
from agentlog.journal.recording import Step

# A time on the quarter of an hour was chosen, and not read from a clock.
_VOLATILE = re.compile(
    r"(?P<uuid>[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})"
    r"|\d{4}-\d\d-\d\d[T ]\d\d:(?!(?:00|15|30|45):00(?!\.\d*[1-9]))\d\d:\d\d(?:\.\d+)?| at 0x[0-9a-f]+",
    re.IGNORECASE,
)
_CLUE = re.compile(r"-[0-9a-fA-F]{2,4}-")
"""In each UUID and date. It starts with a fixed character, so it is many times quicker to look for."""


class InBothRuns:
    """An id that both runs hold was not made for one of them, so it names something, such as a customer."""

    def __init__(self, a_steps: Sequence[Step], b_steps: Sequence[Step]) -> None:
        self._runs = a_steps, b_steps

    def __contains__(self, text: object) -> bool:
        return text in self._shared

    @cached_property
    def _shared(self) -> set[str]:
        return _held_by(self._runs[0]) & _held_by(self._runs[1])


def steady(text: str, lasting: Container[str] = ()) -> str:
    """With `?` for all that is volatile, but for the UUIDs in `lasting`."""
    if not _may_be_volatile(text):
        return text
    return _VOLATILE.sub(lambda one: one[0] if one["uuid"] and one[0].casefold() in lasting else "?", text)


def ids_and_times(text: str) -> set[str]:
    return {found[0].casefold() for found in _VOLATILE.finditer(text)} if _may_be_volatile(text) else set()


def _may_be_volatile(text: str) -> bool:
    return " at 0x" in text or _CLUE.search(text) is not None


def _held_by(steps: Sequence[Step]) -> set[str]:
    histories = Histories()
    held = (each for step in steps for each in passages(step, histories))
    return {text for each in held for text in ids_and_times(each.folded)}
