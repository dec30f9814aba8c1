"""What is remembered of an exception once it has been described."""

from __future__ import annotations

from typing import TYPE_CHECKING

from msgspec import Struct

from agentlog import attributes
from agentlog.journal.records import Error, Failure
from agentlog.ratelimit import Allowance

if TYPE_CHECKING:
    from opentelemetry.trace import SpanContext

Trail = tuple[tuple[int, int], ...]
"""The frame id and line of each traceback entry, innermost first."""


class Captured(Struct):
    failure: Failure
    event: dict[str, str]
    """Attributes for a span's exception event."""
    trail: Trail
    seen: int
    wording: int
    """A digest of its type and message."""
    is_journalled: bool = False
    surfaced: tuple[tuple[str, int], ...] = ()
    """How it was reported outside a span, and the length of its traceback then."""
    functions_left: frozenset[str] = frozenset()
    """The functions that it had come out of by then."""
    outermost: SpanContext | None = None
    """The last span that it crossed."""
    notes: int = 0
    """How many notes it had when its message was last read."""
    words: str | None = None
    """The text that a TimeoutError held when it left a pool."""
    copy: int | None = None
    """The id of the exception that asyncio raised in its place."""


class Sample(Struct):
    """A failure that was captured in full, without its values."""

    id: str
    at: int
    outline: Error
    wording: int


class FailureGroup(Struct):
    """Failures from one place with similar messages, and how many more may be captured in full."""

    allowance: Allowance
    sample: Sample | None = None


def span_attributes(event: dict[str, str]) -> dict[str, str]:
    """Repeated on the span, since Phoenix keeps only the standard attributes of an exception event."""
    return {key: event[key] for key in (attributes.FAILURE_ID, attributes.LOCALS, attributes.FRAMES)}
