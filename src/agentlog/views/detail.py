"""One step, whole."""

from __future__ import annotations

from typing import Any

import msgspec

from agentlog.journal.reader import JournalError
from agentlog.journal.recording import Recording, Step
from agentlog.journal.records import NOTHING, Answer, Error, Frame
from agentlog.settings import CAPTURE_CONTENT
from agentlog.values import Value, plain
from agentlog.views.listing import Row, step_row, timestamp


def body_of(step: Step, which: str) -> bytes:
    """The JSON of a model call's "request" or "response"."""
    if step.tag != "llm":
        raise JournalError(f"step {step.number} is a {step.tag} step; only a model call has a {which}")
    if step.session.info.shapes_only:
        raise JournalError(f"step {step.number} has no {which}: it was recorded as shapes only")
    reply = step.answer.body if step.answer else NOTHING
    body = step.request_body() if which == "request" else bytes(reply)
    if body is None and step.session.info.imported:
        raise JournalError(
            f"the request of step {step.number} was not exported; where the program runs, set"
            f" {CAPTURE_CONTENT}=true"
        )
    if body is None or body == bytes(NOTHING):
        raise JournalError(f"no {which} was recorded for step {step.number} (status: {step.status})")
    return body


def step_detail(step: Step, recording: Recording) -> Row:
    detail = step_row(step, recording)
    detail |= {"session": step.session.info.id, "started": timestamp(step.started)}
    detail |= {"trace_id": step.first.trace, "span_id": step.first.span}
    more: Row = {"fields": step.fields, "args": _descriptors(step.args)}
    named = {f"args.{name}": value for name, value in step.args.items()}
    if step.result:
        more["result"], named["result"] = step.result.d, step.result
    if step.end and step.tag == "tool":
        detail["success"] = step.status == "ok"
    more["values"] = beyond_descriptors(named)
    more |= step.printed | {"reply_so_far": step.reply_so_far}
    if step.answer:
        more |= _answer(step.answer)
    if step.tag == "llm":
        from agentlog.views.model_call import model_call  # The wire readers load only for a model call.

        more |= model_call(step, recording)
    if step.failure:
        more["error"] = _error(step.failure.error)
    return detail | {key: value for key, value in more.items() if value}


def step_label(row: Row) -> str:
    """A step as `agentlog show` takes it: its number, after its session's id if that is a child."""
    return f"{row['session']}:{row['step']}" if row.get("session") else str(row["step"])


def beyond_descriptors(named: dict[str, Value]) -> Row:
    """The snapshots that hold more than their descriptors show."""
    whole = {name: plain(value.data) for name, value in named.items() if value.data is not None}
    return {name: data for name, data in whole.items() if data != named[name].d.get("v")}


def _answer(answer: Answer) -> Row:
    found: Row = msgspec.to_builtins(msgspec.structs.replace(answer, body=NOTHING, events=NOTHING))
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
