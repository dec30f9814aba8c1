"""The failure that is behind an error: that of a request, a child process, a cell or a thread."""

from __future__ import annotations

import re
from collections.abc import Iterator

from agentlog.analysis.errors import errors_in, leading_frame, quoted_words
from agentlog.analysis.failures import Incident
from agentlog.analysis.interruptions import is_of_its_command
from agentlog.journal.recording import Step
from agentlog.journal.records import Error
from agentlog.journal.results import broke_its_answer

_SERVER_ERROR = re.compile(r"\b5\d\d\b")
_OF_A_STATUS = re.compile(r"(?i)status|http|server error")
_A_ROUTE = re.compile(r"(?:/[\w.-]+)+")
_OF_A_BROKEN_BODY = re.compile("RemoteProtocolError|ChunkedEncodingError|IncompleteRead|ClientPayloadError")


def failure_behind(incident: Incident, failures: list[Incident]) -> Incident | None:
    """Of the one request that got that status or broke off, the one child that exited with it, or a cell."""
    others = [one for one in failures if one is not incident]
    found = [*_of_requests(incident, others), *_of_children(incident, others), *_of_cells(incident, others)]
    return found[0] if len(found) == 1 and found[0].count == 1 else None


def dead_thread(incident: Incident, failures: list[Incident]) -> Incident | None:
    """The one failure that had ended threads or tasks of that process, whose work may then be missing."""
    process = incident.step.session.info.process
    died = (one for one in failures if one.how in ("in a thread", "in a task") and one is not incident)
    found = [one for one in died if one.step.session.info.process == process and not one.was_retried]
    is_earlier = len(found) == 1 and found[0].failure.at < incident.failure.at
    return found[0] if is_earlier and not incident.was_handled and incident.how != found[0].how else None


def _of_requests(incident: Incident, others: list[Incident]) -> Iterator[Incident]:
    error = incident.root_error
    frame, said = leading_frame(error), error.message[:200]
    codes = (
        _SERVER_ERROR.findall(said)
        if _OF_A_STATUS.search(f"{error.type} {said} {frame and frame.code}")
        else []
    )
    is_cut_off = any(_OF_A_BROKEN_BODY.fullmatch(one.type) for one in errors_in(error))
    for one in (one for one in others if one.how == "in a request"):
        has_that_status = (closed := one.step.session.closed) and str(closed.http_status) in codes
        if has_that_status or (is_cut_off and broke_its_answer(one.step) and _asked_for(error, one.step)):
            yield one


def _asked_for(error: Error, served: Step) -> bool:
    """The client's line or its values have the start of that request's path."""
    frame, route = leading_frame(error), _A_ROUTE.search(served.session.info.task or "")
    if frame is None or route is None:
        return False
    held = str([frame.code, *(value.data for value in frame.values.values())])
    return re.search(rf"{re.escape(route[0])}(?![\w.])", held) is not None


def _of_children(incident: Incident, others: list[Incident]) -> Iterator[Incident]:
    error = incident.root_error
    command, is_a_crash, _ = error.message.rpartition(" returned non-zero exit status 1.")
    for one in others if is_a_crash and error.type == "CalledProcessError" else ():
        is_earlier = one.how == "uncaught" and one.failure.at < incident.failure.at
        if is_earlier and not one.is_a_result and is_of_its_command(command, one.step):
            yield one


def _of_cells(incident: Incident, others: list[Incident]) -> Iterator[Incident]:
    """A notebook's name is missing, since the line that was to set it had failed."""
    error = incident.root_error
    for name in quoted_words(error, 1)[:1] if error.type == "NameError" else ():
        sets_it = re.compile(rf"[\w, ]*\b{re.escape(name)}\b[\w, ]*(?::[^=]+)?=(?!=)")
        for one in others:
            line = next(
                (frame.code for frame in one.failure.error.frames if frame.function == "<module>"), ""
            )
            is_earlier = one.how == "uncaught" and one.failure.at < incident.failure.at
            if is_earlier and one.step.session is incident.step.session and sets_it.match(line):
                yield one
