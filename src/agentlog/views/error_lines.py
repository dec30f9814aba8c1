"""One failure as one line: where, the values there, their origins, then causes, members and callers."""

from __future__ import annotations

from collections.abc import Sequence

from agentlog.journal.recording import SessionLog
from agentlog.journal.records import Error, Frame
from agentlog.values import Value
from agentlog.views.brevity import LEAST_SHARE, brief_value, clip, clip_middle, clip_name, clip_start, shares
from agentlog.views.failures import Incident, leading_frame
from agentlog.views.lines import USUAL_ROOM, Line, origin_items, reference
from agentlog.views.origins import Origin

_LEAST_FOR_A_CALLER = 30


def error_line(
    incident: Incident, home: SessionLog, room: int = USUAL_ROOM, origins: Sequence[Origin] = ()
) -> Line:
    line: Line = {"tag": "error", **reference(incident.step, home)}
    line |= _error(incident.failure.error, room)
    if incident.step.tag == "error" and incident.step.args:
        named = zip(incident.step.args.items(), shares(room // 2), strict=False)
        line["args"] = {clip_name(name, room): brief_value(value, share) for (name, value), share in named}
    if origins and room > LEAST_SHARE:
        line["origin"] = origin_items(origins, home, room)
    if incident.count > 1:
        line["count"] = incident.count
    if incident.how not in (None, "uncaught"):
        line["how"] = clip_name(str(incident.how), room)
    return line


def _error(error: Error, room: int) -> Line:
    line: Line = {"err": clip_name(error.type, room)}
    if error.message:
        line["err_msg"] = clip_middle(error.message, 2 * room)
    leading = leading_frame(error)
    if leading is not None:
        line |= _frame(leading, room)
        if leading is not error.frames[0] and room >= USUAL_ROOM // 2:
            line["raised_at"] = _place(error.frames[0], room // 2)
    line |= _inner_errors(error, room)
    callers = [frame for frame in error.frames if frame.own and frame is not leading]
    rooms = [share for depth in range(len(callers)) if (share := room // (3 + depth)) >= _LEAST_FOR_A_CALLER]
    if rooms:
        line["callers"] = [_frame(frame, share) for frame, share in zip(callers, rooms, strict=False)]
    return line


def _inner_errors(error: Error, room: int) -> Line:
    line: Line = {}
    if error.cause is not None:
        key = "while_handling" if error.implicit_cause else "cause"
        line[key] = (
            _error(error.cause, room * 4 // 5) if room >= 2 * LEAST_SHARE else _root(error.cause, room)
        )
    rooms = [room * 2 // (2 + position) for position in range(len(error.members))]
    members = [
        _error(one, share) for one, share in zip(error.members, rooms, strict=True) if share > LEAST_SHARE
    ]
    if members:
        line["members"] = members
    if left_out := len(error.members) - len(members) + error.members_left_out:
        line["members_left_out"] = left_out
    return line


def _root(error: Error, room: int) -> Line:
    """With room for one cause only, it is the first to have happened."""
    while error.cause is not None:
        error = error.cause
    return {"err": clip_name(error.type, room), "err_msg": clip(error.message, room)}


def _frame(frame: Frame, room: int) -> Line:
    line: Line = {"at": _place(frame, room)}
    if frame.code and room > LEAST_SHARE:
        line["code"] = clip(frame.code, room + room // 2)
    # The other locals take their turns after those of the line, with half the room.
    shown = {}
    for position, ((name, value), share) in enumerate(zip(_in_order(frame), shares(room), strict=False)):
        is_on_line = name in frame.values
        if is_on_line or share >= 2 * LEAST_SHARE or not position:
            shown[clip_name(name, room)] = brief_value(
                value, share if is_on_line else max(share // 2, LEAST_SHARE)
            )
    if shown:
        line["locals"] = shown
    if left_out := len(frame.values) + len(frame.locals) - len(shown) + frame.locals_left_out:
        line["locals_left_out"] = left_out
    return line


def _in_order(frame: Frame) -> list[tuple[str, Value]]:
    return [*frame.values.items(), *frame.locals.items()]


def _place(frame: Frame, room: int) -> str:
    return f"{clip_start(frame.file, 2 * room)}:{frame.line} {clip_name(frame.function, room)}"
