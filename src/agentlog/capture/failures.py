"""Captures an exception once, however many spans it crosses, and words it for a span event."""

from __future__ import annotations

import os
import time
import traceback
from collections import OrderedDict
from dataclasses import dataclass

import msgspec
from opentelemetry.trace import SpanContext

from agentlog import attributes
from agentlog.capture import frames
from agentlog.journal.records import Error, Failure, Frame

REMEMBERED = 64
MAX_FRAMES_ATTRIBUTE_BYTES = 16_000

Trail = tuple[tuple[int, int], ...]


@dataclass(slots=True)
class Captured:
    failure: Failure
    event: dict[str, str]
    """Attributes for a span's exception event."""
    trail: Trail
    is_journalled: bool = False
    outermost: SpanContext | None = None
    """The last span that it crossed."""


# By id, since built-in exceptions take no weak reference, and a mark on one would be seen by the program.
_recent: OrderedDict[int, Captured] = OrderedDict()


def captured(error: BaseException, *, span_started: int) -> Captured:
    trail = _trail(error)
    known = _recent.get(id(error))
    # An id is soon reused, but an exception cannot cross a span that began after it was raised.
    if known is not None and span_started <= known.failure.at and _is_same(known, error, trail):
        return known
    described = frames.describe_error(error)
    failure = Failure(id=os.urandom(8).hex(), span="", at=time.time_ns(), error=described)
    known = _recent[id(error)] = Captured(failure, _event(error, failure), trail)
    _recent.move_to_end(id(error))
    if len(_recent) > REMEMBERED:
        _recent.popitem(last=False)
    return known


def headline(error: Error) -> str:
    return f"{error.type}: {error.message}" if error.message else error.type


def _is_same(known: Captured, error: BaseException, trail: Trail) -> bool:
    described = known.failure.error
    return (
        trail[: len(known.trail)] == known.trail
        and described.type == frames.type_name(error)
        and described.message.partition("\n")[0] == frames.message_of(error).partition("\n")[0]
    )


def _trail(error: BaseException) -> Trail:
    """Innermost first, so that it only grows at the end as the exception travels."""
    return tuple((id(frame), line) for frame, line in traceback.walk_tb(error.__traceback__))[::-1]


def _event(error: BaseException, failure: Failure) -> dict[str, str]:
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
        attributes.LOCALS: msgspec.json.encode(_outline(nearest)["locals"] if nearest else {}).decode(),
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
