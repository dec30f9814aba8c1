"""The values in an exception's frames."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice

from agentlog.analysis.errors import leading_frame
from agentlog.journal.records import Error, Frame
from agentlog.values import Value

_FRAMEWORK_TYPE = re.compile(
    r"(?:Agent|Tool|Crew|Client|Graph|Chat|LLM|Runner|Executor|ModelBinding|RunnableBinding)$"
    r"|^(?:(?:Chat)?(?:OpenAI|Anthropic)|(?:OpenAI|Anthropic)Completion)$"
)


def is_input(value: Value) -> bool:
    """Of a library's local: it is what the library was given, and none of its own flags and names."""
    return value.d.get("t") in ("str", "dict", "list") and len(str(value.d.get("v", value.d))) >= 16


def is_of_a_framework(value: Value) -> bool:
    """An agent, a tool or a client: what makes calls, and is no data."""
    return value.kept == "opaque" and _FRAMEWORK_TYPE.search(str(value.d.get("t"))) is not None


class FrameValues:
    """A value that several frames hold is recorded once. This gives each of them that one object."""

    def __init__(self, error: Error) -> None:
        self._recorded = {
            f"{name} in {frame.function}": value
            for frame in reversed(list(_frames_as_recorded(error)))
            for name, value in (frame.values | frame.locals).items()
            if "same" not in value.d
        }

    def on_line(self, frame: Frame) -> dict[str, Value]:
        return self._resolved(frame.values)

    def others(self, frame: Frame) -> dict[str, Value]:
        return self._resolved(frame.locals)

    def _resolved(self, named: dict[str, Value]) -> dict[str, Value]:
        return {name: self._recorded.get(str(value.d.get("same")), value) for name, value in named.items()}


def _frames_as_recorded(error: Error) -> Iterator[Frame]:
    yield from error.frames
    for inner in filter(None, (*error.members, error.cause)):
        yield from _frames_as_recorded(inner)


def operands(frame: Frame, values: FrameValues) -> dict[str, Value]:
    """Of the values on the frame's line, those that the failing expression reads."""
    return dict(islice(values.on_line(frame).items(), max(0, len(frame.values) - frame.beside)))


def none_on_the_line(error: Error, spelling: re.Pattern[str]) -> str | None:
    """The expression of that spelling which was None on the line, if the error is about a None."""
    frame = leading_frame(error) if "NoneType" in error.message else None
    unset = (name for name, value in frame.values.items() if value.d.get("t") == "NoneType") if frame else ()
    return next(filter(spelling.search, unset), None)
