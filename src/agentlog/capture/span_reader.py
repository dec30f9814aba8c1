"""Reads any span's attributes into journal records, redacting them on the way. Pure."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import msgspec

from agentlog import attributes as names
from agentlog import settings
from agentlog.capture.frames import MAX_MESSAGE_CHARS, cut
from agentlog.journal.reader import UNDECODABLE
from agentlog.journal.records import End, Error, Failure, Frame, StepRecord
from agentlog.values import Value, content, redact_data, redact_text

MAX_FIELD_CHARS = 2_000

Attributes = Mapping[str, Any]

_IDENTITY = (names.SESSION_ID, names.STEP, names.JOURNAL, names.PARENT_SESSION)
_NEVER_CONTENT = (*_IDENTITY, names.OPERATION, names.TOOL_NAME, names.AGENT_NAME, names.EXCEPTION_TYPE)


class _FrameOutline(msgspec.Struct):
    file: str
    line: int
    function: str
    own: bool
    code: str
    on_line: list[str]
    locals: dict[str, dict[str, Any]]


def read_start(record: StepRecord, name: str, attributes: Attributes) -> None:
    record.name = redact_text(name)
    fields = {
        key: cut(value, MAX_FIELD_CHARS) if isinstance(value, str) else value
        for key, value in redacted(attributes).items()
        if key not in _IDENTITY
    }
    record.fields = fields or None


def read_end(end: End, name: str, attributes: Attributes) -> None:
    read_start(end, name, attributes)


def read_failure(end: End, event: Attributes, description: str | None) -> Failure:
    """From an exception event, which has frames if our processor saw the exception."""
    error = Error(
        type=redact_text(str(event.get(names.EXCEPTION_TYPE, "Error"))).rpartition(".")[2],
        message=cut(content(str(event.get(names.EXCEPTION_MESSAGE, description or ""))), MAX_MESSAGE_CHARS),
        frames=_frames(event.get(names.FRAMES, "[]")),
    )
    return Failure(id=str(event.get(names.FAILURE_ID, end.span)), span=end.span, at=end.ended, error=error)


def redacted(attributes: Attributes) -> dict[str, Any]:
    hides = settings.current().shapes_only
    return {
        key: content(str(value)) if hides and _may_be_content(key, value) else redact_data(value, key)
        for key, value in attributes.items()
    }


def _may_be_content(key: str, value: object) -> bool:
    return key not in _NEVER_CONTENT and not key.startswith(("agentlog.", "gen_ai.usage.", "gen_ai.request."))


def _frames(encoded: object) -> list[Frame]:
    try:
        outlines = msgspec.convert(redact_data(msgspec.json.decode(str(encoded))), list[_FrameOutline])
    except UNDECODABLE:
        return []  # A span limit cut it.
    frames = []
    for outline in outlines:
        values = {name: Value(d=d, data=None, kept="opaque") for name, d in outline.locals.items()}
        frame = Frame(
            file=outline.file,
            line=outline.line,
            function=outline.function,
            code=outline.code,
            own=outline.own,
        )
        frame.values = {name: values.pop(name) for name in outline.on_line if name in values}
        frame.locals = values
        frames.append(frame)
    return frames
