"""The parts of a context, in their order on the page, and entries that stand in them."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from enum import IntEnum, auto
from functools import partial
from typing import Any

from agentlog.short_text import compact
from agentlog.views.context import header
from agentlog.views.context.line import Line
from agentlog.views.context.page import Entry


class Section(IntEnum):
    TITLE = auto()
    TASKS = auto()
    STATE = auto()
    NOTICES = auto()
    GAP = auto()
    STOPPED_IN = auto()
    STACKS = auto()
    FAILURE = auto()
    CAUSES = auto()
    FUNCTIONS = auto()
    IN_FLIGHT = auto()
    ACTIONS = auto()
    ODD = auto()
    OTHER_TASKS = auto()
    OTHER_FAILURES = auto()
    BACKGROUND = auto()
    OTHER_STEPS = auto()
    CALLS = auto()
    ROUTINE = auto()
    DIFF = auto()
    SESSIONS = auto()
    LEFT_OUT = auto()


def comment_entry(write: Callable[[int], str], section: Section, position: int = 0) -> Entry:
    return Entry(lambda room: header.comment(write(room)), (section, position))


def line_entry(write: Callable[[int], Line], section: Section, *position: int) -> Entry:
    return Entry(lambda room: compact(write(room)) + "\n", (section, *position))


def line_entries(write: Callable[[Any, int], Line], items: Iterable[Any], section: Section) -> list[Entry]:
    return [line_entry(partial(write, item), section, position) for position, item in enumerate(items)]
