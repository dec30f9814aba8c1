"""One failure as one line: where, the values there, their origins, then causes, members and callers."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from msgspec.structs import replace

from agentlog.analysis.errors import (
    OF_THE_WRONG_TYPE,
    core_error,
    errors_in,
    gist,
    leading_frame,
    plain_message,
    quoted_words,
)
from agentlog.analysis.failures import Incident
from agentlog.analysis.frame_values import FrameValues, is_input
from agentlog.analysis.origins.unheld import table_searched, unheld_values
from agentlog.journal.recording import SessionLog
from agentlog.journal.records import Error, Frame
from agentlog.short_text import clip, clip_around, clip_middle, clip_start
from agentlog.values import Value
from agentlog.views.brevity import LEAST_SHARE, brief_each, brief_value, clip_name, shares
from agentlog.views.context.line import USUAL_ROOM, Line
from agentlog.views.context.locals import PLAIN, Local, is_hollow, telling_first, without_nulls, worth_showing
from agentlog.views.context.step_lines import origin_items, reference, session_line

if TYPE_CHECKING:
    from agentlog.analysis.origins.links import Origin

_MOST_TESTS = 20
_SMALL = 100
_USUAL_CODE = 64
_MOST_OTHERS_OF_A_CALLER = 6
_LEAST_FOR_A_PLACE = 4
_LEAST_FOR_A_CALLER = 36
_PASSES_ON = re.compile(r"\((?:self, )?\*\w+, \*\*\w+\)$")
"""The line of a decorator's wrapper."""
_IS_A_LIST = re.compile(r"\d+ validation errors?\b")
_INPUT = re.compile(r" \[type=\w+, input_value=.*, input_type=\w+\]")
"""pydantic adds it to each of its errors, of which the first tells most."""


def error_line(
    incident: Incident,
    home: SessionLog,
    room: int = USUAL_ROOM,
    origins: Sequence[Origin] = (),
    was_caught: bool = False,
) -> Line:
    raised, step = incident.failure.error, incident.step
    error = core_error(raised)
    line: Line = {"tag": "error", **reference(step, home)}
    if incident.tests:
        line["test"] = clip_start(incident.tests[0], 4 * room)
    writer = _Writer(raised, room)
    line |= writer.error(error, room)
    if error is not raised:
        line["wrapped_in"] = clip_name(raised.type, room)
    if status := incident.bare_status:
        line["err_msg"] = clip_middle(status, 3 * room)
    if step.tag == "error" and step.args:
        line["args"] = brief_each(step.args, room // 2, brief_value)
    if origins and (items := origin_items(origins, home, room, leading_frame(error))):
        line["origin"] = items
    if incident.count > 1:
        line["count"] = incident.count
    if incident.was_retried:
        line["retried"] = "ok"
    if others := incident.tests[1 : 1 + min(room // 12, _MOST_TESTS)]:
        line["also_in"] = [clip_start(test, 2 * room) for test in others]
    if incident.is_a_result:
        line["how"] = "in a script that the agent ran"
    elif incident.how is None and was_caught and raised.type != "SystemExit":
        line["how"] = "caught"
    elif incident.how not in (None, "uncaught"):
        line["how"] = clip_name(str(incident.how), room)
    return line


def exit_line(log: SessionLog, frames: list[Frame], room: int) -> Line:
    """The session's line, with the place at which it chose to exit."""
    error = Error(type="SystemExit", frames=frames)
    line = _Writer(error, room).error(error, room)
    return session_line(log, room) | {"exit": {key: item for key, item in line.items() if key != "err"}}


class _Writer:
    def __init__(self, error: Error, room: int) -> None:
        self._is_ample = room > USUAL_ROOM
        self._by_name: dict[str, Value] = {}
        self._values = FrameValues(error)
        self._shown: dict[int, str] = {}

    def error(self, error: Error, room: int, outers: Sequence[tuple[str, str]] = ()) -> Line:
        """`outers` are the messages of the errors around it, whole and as shown."""
        line: Line = {"err": clip_name(error.type, room)}
        said = _with_each_input_once(plain_message(error))
        body = said.partition("\n")[2] if _IS_A_LIST.match(said) else said
        is_quoted = any(body in whole and body[: _SMALL // 2] in shown for whole, shown in outers)
        if said and not (len(body) > _SMALL // 2 and is_quoted):
            cut = clip if len(_INPUT.findall(error.message)) > 1 else clip_middle
            line["err_msg"] = cut(said, (2 + (room >= 2 * LEAST_SHARE)) * room)
        if error.parameters is not None and room >= LEAST_SHARE:
            line["takes"] = clip(", ".join(error.parameters), 2 * room)
        if room >= LEAST_SHARE and (similar := _similar_names(error)):
            line["similar"] = [clip_name(name, room) for name in similar]
        leading = leading_frame(error)
        # Where a group was raised says little; its members are the failures.
        own_room = room // 3 + 1 if error.members else room
        if leading is not None and room >= _LEAST_FOR_A_PLACE:
            line |= self._frame(leading, own_room, error)
            if leading is not error.frames[0] and own_room >= USUAL_ROOM // 2:
                line["raised_at"] = _place(error.frames[0], room // 2)
        line |= self._inner_errors(error, room, [*outers, (said, line.get("err_msg", ""))])
        callers = [frame for frame in error.frames if frame.own and frame is not leading]
        callers = [frame for frame in callers if not _PASSES_ON.search(frame.code)]
        rooms = [own_room // (3 + 2 * depth) for depth in range(len(callers))]
        shown = [
            self._frame(*pair) for pair in zip(callers, rooms, strict=True) if pair[1] >= _LEAST_FOR_A_CALLER
        ]
        is_far = leading and callers and callers[0].file != leading.file
        if is_far and not shown and own_room >= 2 * LEAST_SHARE:
            shown = [{"at": _place(callers[0], own_room)}]
        if shown:
            line["callers"] = shown
        if leading is not None and leading is not error.frames[0] and own_room >= 2 * LEAST_SHARE:
            line |= self._input_of_library(error, own_room)
        return line

    def _input_of_library(self, error: Error, room: int) -> Line:
        """In `json.loads(ask())` only the library's frame holds the text. The rest of it is no evidence."""
        shown = [value.data for value in self._by_name.values()]
        on_line = self._values.on_line(error.frames[0])
        if error.type == "AssertionError" and not error.message:  # Its values are all that it says.
            checked = {name: value for name, value in on_line.items() if value.d.get("t") in PLAIN}
            return {"raised_locals": brief_each(checked, room, brief_value)} if checked else {}
        if error.type == "KeyError" and (table := table_searched(error.frames[0].code, on_line)):
            return {"raised_locals": brief_each(table, room, brief_value)}
        for name, value in on_line.items():
            is_new = value.data not in shown and not error.message.startswith(str(value.data))
            if type(value.data) is str and is_input(value) and is_new:
                return {"raised_locals": {name: brief_value(value, room)}}
        return {}

    def _inner_errors(self, error: Error, room: int, outers: Sequence[tuple[str, str]]) -> Line:
        line: Line = {}
        # Inner errors come in one by one and start small, so that the line grows evenly with its room.
        inner_room = min(room * 3 // 4, room - LEAST_SHARE)
        if error.cause is not None and inner_room > 1 and not _is_echo(error.cause, error):
            cause = error.cause
            # With room for one cause only, it is the first to have happened.
            if room < 3 * LEAST_SHARE:
                cause = next(each for each in errors_in(cause) if each.cause is None)
            # Libraries wrap an error of the program's own code, such as a validator, in errors of their own.
            own = [each for each in errors_in(cause) if each.frames and each.frames[0].own]
            if own and not (self._is_ample or cause.members or any(frame.own for frame in cause.frames)):
                cause = own[0]
            line["while_handling" if error.implicit_cause else "cause"] = self.error(
                cause, inner_room, outers
            )
        rooms = [inner_room * 4 // (4 + place) - 3 * place + 3 for place in range(len(error.members))]
        members = [self.error(*pair) for pair in zip(error.members, rooms, strict=True) if pair[1] > 1]
        if members:
            line["members"] = members
        if left_out := len(error.members) - len(members) + error.members_left_out:
            line["members_left_out"] = left_out
        return line

    def _frame(self, frame: Frame, room: int, error: Error | None = None) -> Line:
        """`error` is given for the frame in which the program met it."""
        line: Line = {"at": _place(frame, room)}
        # A `raise` of a constant message says nothing that the message does not.
        is_told = error is not None and frame.code.startswith("raise ") and f'"{error.message}"' in frame.code
        if frame.code and room >= LEAST_SHARE and (self._is_ample or (frame.own and not is_told)):
            line["code"] = clip(frame.code, max(room + room // 2, min(3 * room, _USUAL_CODE)))
        on_line, others = self._values.on_line(frame), self._values.others(frame)
        on_line = (unheld_values(error, frame.code, on_line) if error else {}) | on_line
        recorded = len(on_line) + len(others) + frame.locals_left_out
        named = telling_first(on_line, others, frame.code, error)
        named = [one for one in named if one.is_telling and not self._is_repeat(one, error)]
        named = worth_showing(named, frame, error, is_ample=self._is_ample)
        named = named if error else named[: len(on_line) + _MOST_OTHERS_OF_A_CALLER]
        named = [one for one in named if self._is_ample or not is_hollow(one, room, error)]
        shown: Line = {}
        for (name, value, is_on_line, _), share in zip(named, shares(room), strict=False):
            if is_on_line or not shown:
                described = self._value(name, value, share)
                described = _with_the_quoted(described, value, error, frame)
                shown[clip_name(name, room)] = described | _odd_item(value, described, error)
            elif share >= 2 * LEAST_SHARE and room >= _least_room(name, value):
                shown[clip_name(name, room)] = self._value(name, value, share // 2)
        if shown:
            line["locals"] = shown
        if left_out := recorded - len(shown):
            line["locals_left_out"] = left_out
        return line

    def _is_repeat(self, local: Local, error: Error | None) -> bool:
        """Shown for an outer error or an inner frame, and not what this error's line failed on."""
        return self._by_name.get(local.name) == local.value and not (error and local.is_on_line)

    def _value(self, name: str, value: Value, room: int) -> Line:
        described = without_nulls(brief_value(value, room))
        if id(value) in self._shown and len(str(described)) > 40:
            return {"t": value.d.get("t"), "same": clip_name(self._shown[id(value)], room)}
        self._shown.setdefault(id(value), name)
        self._by_name[name] = value
        return described


def _with_each_input_once(message: str) -> str:
    return _INPUT.sub(lambda found: found[0] if message.find(found[0]) == found.start() else "", message)


def _with_the_quoted(described: Line, value: Value, error: Error | None, frame: Frame) -> Line:
    """A text is cut around what the error quotes from it, such as a template's stray field."""
    whole, shown = value.data, described.get("v")
    if error is None or error.type in OF_THE_WRONG_TYPE or type(whole) is not str or type(shown) is not str:
        return described
    for quoted in quoted_words(replace(error, message=_INPUT.sub("", error.message))):
        if quoted in whole and quoted not in shown and quoted not in frame.code:
            return described | {"v": clip_around(whole, whole.find(quoted), len(shown))}
    return described


def _odd_item(value: Value, described: Line, error: Error | None) -> Line:
    """As plain data, an object in a list of dicts looks like them, though the error names its class."""
    odd = value.d.get("odd")
    if error is None or "odd" in described or type(odd) is not dict or odd.get("t") in (*PLAIN, "dict"):
        return {}
    is_named = odd.get("t") in re.findall(r"\w+", error.message)
    return {"odd": {"i": odd.get("i"), "t": odd.get("t")}} if is_named else {}


def _is_echo(cause: Error, error: Error) -> bool:
    """A library raised the same error anew, as pandas does for a missing column."""
    is_same = all(gist(each) == gist(error) for each in errors_in(cause))
    return is_same and not any(frame.own and frame.code for frame in cause.frames)


def _similar_names(error: Error) -> list[str]:
    if not error.candidates:
        return []
    import difflib

    missing = error.message.partition("\n")[0].rpartition("'")[0].rpartition("'")[2]
    return difflib.get_close_matches(missing[:100], error.candidates, 2)


def _least_room(name: str, value: Value) -> int:
    """For a local that the line does not name. A large constant is in the source."""
    return 0 if len(str(value.d)) <= _SMALL else USUAL_ROOM if name.isupper() else USUAL_ROOM // 2


def _place(frame: Frame, room: int) -> str:
    return f"{clip_start(frame.file, 2 * room)}:{frame.line} {clip_name(frame.function, room)}"
