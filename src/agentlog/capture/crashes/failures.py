"""Captures an exception once, however many spans it crosses, and words it for a span event."""

from __future__ import annotations

import sys
import traceback
from collections import OrderedDict

import msgspec
from msgspec import Struct
from opentelemetry.trace import SpanContext

from agentlog import attributes
from agentlog.capture.crashes import frames, reserve, storms
from agentlog.capture.texts import json_text
from agentlog.journal.records import Error, Failure, Frame
from agentlog.originals import os, time_ns

REMEMBERED = 64
MAX_FRAMES_ATTRIBUTE_BYTES = 16_000

Trail = tuple[tuple[int, int], ...]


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
    outermost: SpanContext | None = None
    """The last span that it crossed."""


# By id, since built-in exceptions take no weak reference, and a mark on one would be seen by the program.
_recent: OrderedDict[int, Captured] = OrderedDict()


reserve.set_aside()
os.register_at_fork(after_in_child=storms.forget)


def captured(error: BaseException, *, span_started: int, is_fatal: bool = False) -> Captured:
    """Repeats in a storm are folded, but a failure that ends its process always gets its own values."""
    if isinstance(error, MemoryError):
        reserve.release()
    else:
        reserve.set_aside()
    is_fatal = is_fatal or error is getattr(sys, "last_value", None)
    trail = _trail(error)
    wording = hash((frames.type_name(error), frames.raw_message(error).partition("\n")[0]))
    known = _recent.get(id(error))
    # An id is soon reused, but an exception cannot cross a span that began after it was raised.
    if known is not None and not (
        span_started <= known.seen and known.wording == wording and trail[: len(known.trail)] == known.trail
    ):
        known = None
    if known is not None and not (is_fatal and known.failure.like):
        return known
    failure_id = known.failure.id if known else os.urandom(8).hex()
    sighting = storms.Sighting(error)
    failure = None if is_fatal else sighting.folded(failure_id)
    if failure is None:
        failure = Failure(id=failure_id, span="", error=frames.describe_error(error), at=time_ns())
        sighting.keep(failure)
    outermost = known.outermost if known else None
    known = Captured(
        failure, event_attributes(error, failure), trail, time_ns(), wording, outermost=outermost
    )
    _recent[id(error)] = known
    _recent.move_to_end(id(error))
    if len(_recent) > REMEMBERED:
        _recent.popitem(last=False)
    return known


def span_attributes(event: dict[str, str]) -> dict[str, str]:
    """Repeated on the span, since Phoenix keeps only the standard attributes of an exception event."""
    return {key: event[key] for key in (attributes.FAILURE_ID, attributes.LOCALS, attributes.FRAMES)}


def headline(error: Error) -> str:
    return f"{error.type}: {error.message}" if error.message else error.type


def _trail(error: BaseException) -> Trail:
    """Innermost first, so that it only grows at the end as the exception travels."""
    return tuple((id(frame), line) for frame, line in traceback.walk_tb(error.__traceback__))[::-1]


def event_attributes(error: BaseException, failure: Failure) -> dict[str, str]:
    described, module = failure.error, type(error).__module__
    nearest = next((frame for frame in described.frames if frame.own), next(iter(described.frames), None))
    outline = [_outline(frame) for frame in described.frames]
    while len(encoded := msgspec.json.encode(outline)) > MAX_FRAMES_ATTRIBUTE_BYTES and len(outline) > 1:
        outline.pop()
    return {
        attributes.EXCEPTION_TYPE: ("" if module == "builtins" else f"{module}.") + type(error).__qualname__,
        attributes.EXCEPTION_MESSAGE: described.message,
        attributes.EXCEPTION_STACKTRACE: _stacktrace(described),
        attributes.FAILURE_ID: failure.id,
        attributes.LOCALS: json_text(_outline(nearest)["locals"] if nearest else {}),
        attributes.FRAMES: encoded.decode(),
    }


def _outline(frame: Frame) -> dict[str, object]:
    return {
        "file": frame.file,
        "line": frame.line,
        "function": frame.function,
        "own": frame.own,
        "code": frame.code,
        "on_line": list(frame.values),
        "locals": {name: value.d for name, value in (frame.values | frame.locals).items()},
    }


def _stacktrace(error: Error) -> str:
    """In Python's own layout, from the redacted copy."""
    lines = []
    if error.cause:
        link = "During handling of" if error.implicit_cause else "As a direct result of"
        lines += [_stacktrace(error.cause), f"\n{link} the above exception, another occurred:\n"]
    lines.append("Traceback (most recent call last):")
    if error.frames_left_out:
        lines.append(f"  [{error.frames_left_out} library or repeated frames left out]")
    for frame in reversed(error.frames):
        lines.append(f'  File "{frame.file}", line {frame.line}, in {frame.function}\n    {frame.code}')
    lines.append(headline(error))
    lines += ["  | " + _stacktrace(member).replace("\n", "\n  | ") for member in error.members]
    return "\n".join(lines)
