"""A span's failure, from as much of its exception as the backend kept. Redacted."""

from __future__ import annotations

import re

from agentlog import attributes as names
from agentlog.capture.crashes.failure_capture import inner_errors
from agentlog.capture.spans import span_reader, span_values
from agentlog.capture.spans.span_kinds import first_text
from agentlog.capture.texts import kept_message
from agentlog.journal.records import End, Error, Failure, Frame
from agentlog.trace_import.spans import Attributes, Span
from agentlog.trace_import.stack_traces import read_stack_trace
from agentlog.values import Value

# Phoenix drops these from an event, and keeps them on a span.
_OURS = (names.FAILURE_ID, names.FRAMES, names.LOCALS)


def read_failure(end: End, span: Span, event: Attributes, *, is_ours: bool) -> Failure:
    """A stack trace in no known layout becomes a field of `end`."""
    event = {key: span.attributes[key] for key in _OURS if key in span.attributes} | event
    stated = first_text(span.attributes, (names.ERROR_TYPE,))
    description = span.description.removeprefix(f"{stated}: ") if span.description != stated else ""
    failure = span_reader.read_failure(end, span.attributes, [(names.EXCEPTION_EVENT, event)], description)
    if not (text := first_text(event, (names.EXCEPTION_STACKTRACE,))):
        return failure
    error, printed = failure.error, read_stack_trace(text)
    if error.frames:
        _mark_own(printed, {frame.file for frame in error.frames if frame.own})
    else:
        error.frames, error.frames_left_out = printed.frames, printed.frames_left_out
        _place_locals(error.frames, span_values.described_values(event.get(names.LOCALS)))
    error.cause, error.implicit_cause = printed.cause, printed.implicit_cause
    error.members, error.members_left_out = printed.members, printed.members_left_out
    for inner, frames in zip(inner_errors(error), span_reader.inner_frames(event), strict=False):
        if [(each.file, each.line) for each in frames] == [(each.file, each.line) for each in inner.frames]:
            inner.frames = frames
    if not (error.frames or is_ours):
        end.fields = (end.fields or {}) | {"stack": kept_message(text)}
    return failure


def _place_locals(frames: list[Frame], values: dict[str, Value]) -> None:
    """They are those of the program's innermost frame, and start with what its statement mentions."""
    if not (frames and values):
        return
    mentioning = (frame for frame in frames if _mentions(frame, next(iter(values))))
    holder = next(mentioning, None) or next(frame for frame in frames if frame.file == frames[-1].file)
    for name, value in values.items():
        (holder.values if _mentions(holder, name) else holder.locals)[name] = value
    for inner in frames[: frames.index(holder)]:
        inner.own = False


def _mentions(frame: Frame, name: str) -> bool:
    return re.search(rf"(?<![\w.]){re.escape(name)}(?!\w)", frame.code) is not None


def _mark_own(error: Error, own_files: set[str]) -> None:
    """Our stack traces shorten libraries' paths, which then look like the program's."""
    for frame in error.frames:
        frame.own = frame.file in own_files
    for inner in filter(None, (error.cause, *error.members)):
        _mark_own(inner, own_files)
