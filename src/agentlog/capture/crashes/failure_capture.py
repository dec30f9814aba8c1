"""Captures an exception once, however many spans it crosses, and formats it for a span event."""

from __future__ import annotations

import sys
import traceback
from collections.abc import Iterator

import msgspec

from agentlog import attributes
from agentlog.capture import sessions, withheld
from agentlog.capture.crashes import frames, reserve, storms, waiting_frames
from agentlog.capture.crashes.control_flow import outcome_of
from agentlog.capture.crashes.thread_timeouts import original_of
from agentlog.capture.own_step import OwnStep
from agentlog.capture.state import recorder
from agentlog.capture.state.captured_failure import Captured, Trail
from agentlog.capture.texts import json_text
from agentlog.faults import contained
from agentlog.journal.records import Error, Failure, Frame, Outcome, headline
from agentlog.originals import os, time_ns

REMEMBERED = 64
MAX_FRAMES_ATTRIBUTE_BYTES = 16_000

reserve.set_aside()


def captured(error: BaseException, *, span_started: int, is_fatal: bool = False) -> Captured:
    """A frequent repeat is stored without values, unless it ends its process."""
    if isinstance(error, MemoryError):
        reserve.release()
    else:
        reserve.set_aside()
    is_fatal = is_fatal or error is getattr(sys, "last_value", None)
    trail, wording = _trail(error), wording_of(error)
    known = _known(error, trail, wording, span_started)
    if known is None and (original := original_of(error)):
        known = msgspec.structs.replace(original, trail=trail, words=None)
        if not known.failure.like:
            _describe_again(known, error, frames.describe_error(error))
        _remember(error, known)
    if known is not None and not (is_fatal and known.failure.like):
        if known.failure.like:
            return known
        if waiting_frames.has_reached_more(error, known.failure.error):
            _describe_again(known, error, waiting_frames.with_more(error, known.failure.error))
        elif _note_count(error) > known.notes:
            # Callers add notes as it passes. Only their locals tell which words of one are secrets.
            message = frames.describe_error(error).message
            _describe_again(known, error, msgspec.structs.replace(known.failure.error, message=message))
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
    known.notes = _note_count(error)
    _remember(error, known)
    return known


def already_captured(error: BaseException) -> Captured | None:
    return _known(error, _trail(error), wording_of(error), 0)


def _known(error: BaseException, trail: Trail, wording: int, span_started: int) -> Captured | None:
    """An id is soon reused, but an exception cannot cross a span that began after it was raised."""
    known = recorder.state.recent_failures.get(id(error))
    if known is None or span_started > known.seen or known.wording != wording:
        return None
    return known if trail[: len(known.trail)] == known.trail else None


def captured_apart(error: BaseException) -> Captured:
    """For a failure that may never be written, so no later one may stand on it."""
    failure = Failure(id=os.urandom(8).hex(), span="", error=frames.describe_error(error), at=time_ns())
    return Captured(failure, event_attributes(error, failure), _trail(error), time_ns(), wording_of(error))


def wording_of(error: BaseException) -> int:
    return hash((frames.type_name(error), frames.raw_message(error).partition("\n")[0]))


def _remember(error: BaseException, known: Captured) -> None:
    recent = recorder.state.recent_failures
    recent[id(error)] = known
    recent.move_to_end(id(error))
    if len(recent) > REMEMBERED:
        recent.popitem(last=False)


def _note_count(error: BaseException) -> int:
    notes = vars(error).get("__notes__")
    return len(notes) if type(notes) is list else 0


def _describe_again(known: Captured, error: BaseException, described: Error) -> None:
    failure, known.notes = known.failure, _note_count(error)
    failure.error = described
    event = event_attributes(error, failure)
    was_withheld = known.event[attributes.EXCEPTION_MESSAGE] == withheld.PLACEHOLDER
    known.event = withheld.exception(event) if was_withheld else event
    if known.is_journalled:
        sessions.current().write(msgspec.structs.replace(failure, at=time_ns()))


def step_outcome(step: OwnStep, error: BaseException | None) -> Outcome:
    """How the step ended, given what it raised. A failure is captured and attached to the step."""
    is_plain_tool = step.start.tag == "tool" and not step.start.name.endswith(("__next__", "__anext__"))
    status = outcome_of(error, may_end_iteration=not is_plain_tool)
    if error is not None and status == "error":
        with contained("capturing an exception"):  # The step still ends.
            step.fail(captured(error, span_started=step.start.at))
    return status


def _trail(error: BaseException) -> Trail:
    """Innermost first, so that it only grows at the end as the exception travels."""
    return tuple((id(frame), line) for frame, line in traceback.walk_tb(error.__traceback__))[::-1]


def event_attributes(error: BaseException, failure: Failure) -> dict[str, str]:
    described, module = failure.error, type(error).__module__
    nearest = next((frame for frame in described.frames if frame.own), next(iter(described.frames), None))
    outline = _outlines(described.frames)
    if outline and (inner := [_outlines(each.frames) for each in inner_errors(described)]):
        outline[0]["inner"] = inner
        while inner and len(msgspec.json.encode(outline)) > MAX_FRAMES_ATTRIBUTE_BYTES:
            inner.pop()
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


def inner_errors(error: Error) -> Iterator[Error]:
    """Its cause and its members, each followed by its own."""
    for each in filter(None, (error.cause, *error.members)):
        yield each
        yield from inner_errors(each)


def _outlines(frames: list[Frame]) -> list[dict[str, object]]:
    return [
        _outline(frame)
        | ({"flows": frame.flows} if frame.flows else {})
        | ({"beside": frame.beside} if frame.beside else {})
        | ({"waited": True} if frame.waited else {})
        for frame in frames
    ]


def _outline(frame: Frame) -> dict[str, object]:
    return {
        "file": frame.file,
        "line": frame.line,
        "function": frame.function,
        "own": frame.own,
        "code": frame.code,
        "span": frame.span,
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
