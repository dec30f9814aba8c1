"""One step, whole."""

from __future__ import annotations

from typing import Any

import msgspec

from agentlog.journal.recording import Recording, Step
from agentlog.journal.records import Answer, Error, Frame
from agentlog.values import Value, plain
from agentlog.views.listing import Row, step_row, timestamp


def step_detail(step: Step, recording: Recording) -> Row:
    detail = step_row(step, recording)
    detail |= {"session": step.session.info.id, "started": timestamp(step.started)}
    detail |= {"trace_id": step.first.trace, "span_id": step.first.span}
    more: Row = {"fields": step.fields, "args": _descriptors(step.args)}
    if step.result:
        more["result"] = step.result.d
    if step.end and step.tag == "tool":
        detail["success"] = step.status == "ok"
    more["values"] = _beyond_descriptors(step)
    if step.end:
        more |= {"stdout": step.end.stdout, "stderr": step.end.stderr}
    if step.answer:
        more |= _answer(step.answer)
    if step.failure:
        more["error"] = _error(step.failure.error)
    return detail | {key: value for key, value in more.items() if value}


def _beyond_descriptors(step: Step) -> Row:
    """The snapshots that hold more than their descriptors show."""
    named = {f"args.{name}": value for name, value in step.args.items()}
    if step.result:
        named["result"] = step.result
    whole = {name: plain(value.data) for name, value in named.items() if value.data is not None}
    return {name: data for name, data in whole.items() if data != named[name].d.get("v")}


def _answer(answer: Answer) -> Row:
    found: Row = msgspec.to_builtins(msgspec.structs.replace(answer, body=Answer(format="").body))
    found["answered_by"], found["response_id"] = found.pop("model", None), found.pop("id", None)
    return found


def _error(error: Error) -> Row:
    found: Row = {
        "type": error.type,
        "message": error.message,
        "frames": [_frame(frame) for frame in error.frames],
        "frames_left_out": error.frames_left_out,
        "context" if error.implicit_cause else "cause": error.cause and _error(error.cause),
        "members": [_error(member) for member in error.members],
        "members_left_out": error.members_left_out,
    }
    return {key: value for key, value in found.items() if value}


def _frame(frame: Frame) -> Row:
    found: Row = {
        "at": f"{frame.file}:{frame.line} {frame.function}",
        "code": frame.code,
        "locals": _descriptors(frame.values | frame.locals),
        "locals_left_out": frame.locals_left_out,
    }
    return {key: value for key, value in found.items() if value}


def _descriptors(values: dict[str, Value]) -> dict[str, Any]:
    return {name: value.d for name, value in values.items()}
