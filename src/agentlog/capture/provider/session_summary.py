"""The name, attributes and status of a session's span."""

from __future__ import annotations

from typing import Any, NamedTuple

from opentelemetry.trace import Status, StatusCode

from agentlog import attributes as names
from agentlog import settings
from agentlog.capture import withheld
from agentlog.capture.state import recorder
from agentlog.capture.state.open_session import OpenSession
from agentlog.capture.texts import cut
from agentlog.originals import os
from agentlog.values import redact_known

MAX_NAME_CHARS = 120


class Summary(NamedTuple):
    name: str
    attributes: dict[str, Any]
    status: Status


def identity(session: OpenSession) -> dict[str, Any]:
    """The attributes that tie a span to its session."""
    found: dict[str, Any] = {names.SESSION_ID: session.info.id}
    if session.info.parent:
        found[names.PARENT_SESSION] = session.info.parent
    if session.info.agent:
        found[names.SESSION_AGENT] = session.info.agent
    if recorder.state.journal is not None:
        found[names.JOURNAL] = recorder.state.journal.name
    return found


def kind_of(session: OpenSession) -> str:
    info = session.info
    if session.outer is None:
        return "run"
    return "request" if info.is_request else "test" if info.is_test else "session"


def of(session: OpenSession) -> Summary:
    kind, error = kind_of(session), session.ended_by
    hides = bool(settings.current().withheld & withheld.CONTENT)
    task = "" if hides else redact_known(session.info.task or "")
    if kind == "run":
        name = f"run {_program(session.info.command)}".strip()
    else:
        agent = "" if task and kind != "session" else session.info.agent
        name = ": ".join(filter(None, (agent, task))) or kind
    optional = {
        names.SESSION_TASK: task or None,
        names.EXIT_CODE: session.exit_code,
        names.HTTP_STATUS: session.http_status,
        names.ERROR_TYPE: error and error[names.EXCEPTION_TYPE],
    }
    attributes = identity(session) | {names.SESSION_KIND: kind, names.SPAN_KIND: "CHAIN"}
    attributes |= {key: value for key, value in optional.items() if value is not None}
    status = Status()
    if error is not None:
        said = withheld.PLACEHOLDER if hides else redact_known(error[names.EXCEPTION_MESSAGE])
        status = Status(StatusCode.ERROR, ": ".join(filter(None, (error[names.EXCEPTION_TYPE], said))))
    elif session.stopped_by or session.exit_code:
        status = Status(StatusCode.ERROR, session.stopped_by or f"exited with {session.exit_code}")
    return Summary(cut(name, MAX_NAME_CHARS), attributes, status)


def _program(command: list[str]) -> str:
    """The script or module in Python's command line, which is redacted already."""
    words = iter(command[1:])
    for word in words:
        if word in ("-W", "-X"):
            next(words, None)
        elif word == "-c" or (word.startswith("-m") and word != "-m"):
            return word.removeprefix("-m")
        elif not word.startswith("-"):
            return os.path.basename(word)
    return ""
