"""A span as it arrives, whatever it was read from. Nothing in it is redacted yet."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import Any, Literal

from agentlog.journal.reader import JournalError

MAX_BYTES = 200_000_000
"""Of the files of one import, with repeated content counted once, or of all the replies to one pull."""
LIMIT = f"the limit of {MAX_BYTES // 1_000_000} MB"

Attributes = dict[str, Any]
StatusCode = Literal["UNSET", "OK", "ERROR"]


class ImportRefused(JournalError):
    """Nothing was imported, and the store is as it was."""


@dataclass(slots=True, kw_only=True)
class Span:
    """Raises ValueError for ids or times that no span can have."""

    trace: str
    id: str
    parent: str | None
    name: str
    started: int
    ended: int
    attributes: Attributes
    events: list[tuple[str, Attributes]]
    status: StatusCode
    description: str
    link: str | None = None
    """The first span that it is linked to."""
    source: str = ""
    """Who made it: its scope and kind, where those are known."""
    resource: Attributes = field(default_factory=dict)
    has_logs: bool = False
    """Some of its events came as log records."""

    def __post_init__(self) -> None:
        trace, span = hex_id(self.trace, 32), hex_id(self.id, 16)
        if trace is None or span is None:
            raise ValueError("an id is missing, or is not hexadecimal")
        if not (0 < self.started < 2**63 and self.ended < 2**63):
            raise ValueError("a time is missing, or out of range")
        self.trace, self.id, self.ended = trace, span, max(self.started, self.ended)
        self.parent, self.link = hex_id(self.parent, 16), hex_id(self.link, 16)


@dataclass(slots=True, kw_only=True)
class Log:
    """A log record that stands for an event of a span."""

    trace: str | None
    span: str | None
    at: int
    severity: int
    name: str
    attributes: Attributes


@dataclass(slots=True)
class Batch:
    spans: list[Span] = field(default_factory=list)
    resources: list[Attributes] = field(default_factory=list)
    """Those that describe a session, which may have no spans."""
    unreadable: list[str] = field(default_factory=list)
    """What was wrong with each span that was left out."""
    warnings: list[str] = field(default_factory=list)
    logs: list[Log] = field(default_factory=list)
    pages: set[str] = field(default_factory=set)
    """Phoenix's cursor for each of its pages that was read."""
    next_pages: set[str] = field(default_factory=set)

    def extend(self, other: Batch) -> None:
        self.spans += other.spans
        self.resources += other.resources
        self.unreadable += other.unreadable
        self.warnings += other.warnings
        self.logs += other.logs
        self.pages |= other.pages
        self.next_pages |= other.next_pages


def hex_id(text: object, digits: int) -> str | None:
    """Jaeger leaves out leading zeros, and an id of zeros alone stands for none."""
    if type(text) is str and re.fullmatch(f"[0-9a-fA-F]{{1,{digits}}}", text) and int(text, 16):
        return text.lower().zfill(digits)
    return None
