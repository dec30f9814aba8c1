"""Arguments that set a tool's call apart, so that its caller may be what went wrong."""

from __future__ import annotations

import re
from collections.abc import Iterator

from agentlog.analysis.checks import contrasts
from agentlog.analysis.errors import leading_frame
from agentlog.analysis.frame_values import FrameValues
from agentlog.analysis.origins.sightings import is_number
from agentlog.journal.recording import Step
from agentlog.journal.records import Error
from agentlog.values import Value
from agentlog.wire.loose import mapping

_MOST_FORMS = 2
_LEAST_ALIKE = 3
_LONGEST_KEY = 80
_WORDS = re.compile(r"[^\W\d_]+(?: [^\W\d_]+)*")


def of_another_form(call: Step, sound: list[Step]) -> Iterator[str]:
    """Its arguments that are written otherwise than in the tool's sound calls."""
    for name, given in call.args.items():
        theirs = [one.args[name] for one in sound if name in one.args]
        forms, spellings = set(map(_form, theirs)), set(map(_spelling, theirs))
        is_fixed = len(spellings) == 1 and len(theirs) >= _LEAST_ALIKE
        if (0 < len(forms) <= _MOST_FORMS and _form(given) not in forms) or (
            is_fixed and _spelling(given) not in spellings
        ):
            yield name


def _form(value: Value) -> str:
    """Its type, and of a text the marks between words and numbers. In a date, each digit counts."""
    text = _text(value)
    digits = r"\d" if len(re.findall(r"\d+", text)) > 1 else r"\d+"
    return f"{value.d.get('t')} {re.sub(digits, '0', _WORDS.sub('a', text))}"


def _spelling(value: Value) -> object:
    """An id's prefix, whether a text is in lower case, and a record's keys."""
    prefix = re.match(r"[A-Za-z]+[-_](?=\d)", text := _text(value))
    return prefix and prefix[0], text.islower(), frozenset(mapping(value.data))


def _text(value: Value) -> str:
    return value.data[:_LONGEST_KEY] if type(value.data) is str else ""


def newly_empty(call: Step, sound: list[Step]) -> Iterator[str]:
    for name, given in call.args.items():
        theirs = [one.args[name].data for one in sound if name in one.args]
        if given.data in ("", [], {}) and theirs and all(theirs):
            yield name


def far_from_the_rest(call: Step, calls: list[Step]) -> Iterator[str]:
    for name in call.args:
        given = {one: one.args[name].data for one in calls if name in one.args}
        if call in given and all(map(is_number, given.values())):
            far = contrasts.far_numbers(contrasts.Column([*given.values()], range(len(given))))
            if any([*given][one.place] is call for one in far):
                yield name


def swapped(call: Step, error: Error) -> Iterator[tuple[str, str]]:
    """A parameter, and the caller's variable that it was given, which is named after another."""
    own = [frame for frame in error.frames if frame.own]
    callers = [frame for frame in own if re.search(rf"(?<!def )\b{re.escape(call.name)}\(", frame.code)]
    for variable, value in FrameValues(error).on_line(callers[0]).items() if callers else ():
        if variable in call.args and call.args[variable].data != value.data and value.kept == "exact":
            yield from ((name, variable) for name, given in call.args.items() if given.data == value.data)


def out_of_range(call: Step, error: Error) -> Iterator[str]:
    frame = leading_frame(error) if error.type == "IndexError" else None
    return (name for name in call.args if frame and f"[{name}]" in frame.code)
