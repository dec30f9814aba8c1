"""The tools that changed a variable of the failing line in place, as far as their source shows."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from functools import cache
from typing import TYPE_CHECKING, Any

from agentlog.analysis.checks.call_checks import may_be_the_requests_fault
from agentlog.analysis.errors import OF_THE_WRONG_TYPE, OUTAGE, is_own_check, leading_frame
from agentlog.analysis.failures import Incident
from agentlog.analysis.frame_values import FrameValues, operands
from agentlog.analysis.origins.links import Origin
from agentlog.journal.recording import SessionLog, Step
from agentlog.journal.records import WORKING_DIRECTORY, Frame
from agentlog.values import Value
from agentlog.wire.loose import mapping

if TYPE_CHECKING:
    from agentlog.analysis.investigation import Investigation

MAX_CHANGERS = 2

_NO_RELATIVE_PATH = re.compile(r"\[Errno 2\] [^:]*: '[^/]")


def changers(incident: Incident, calls: Mapping[str, list[Step]]) -> Iterator[Origin]:
    """For each variable, the last call of each such tool, the newest first."""
    error, failed = incident.root_error, incident.innermost
    frame = leading_frame(error)
    if frame is None or not frame.own or OUTAGE.search(error.type):
        return
    facts_of = cache(_tool_facts)
    facts = {name: facts_of(same[0].session).get(name) for name, same in calls.items()}

    def is_earlier(call: Step) -> bool:
        is_here = call.session.info.process == failed.session.info.process
        return is_here and call not in incident.all_steps and call.started < incident.failure.at

    read: dict[str, Value | None] = {**operands(frame, FrameValues(error))}
    if is_own_check(error):  # What it checks may have been worked out a line before.
        read |= {name: one for name, one in frame.locals.items() if name not in read}
    read |= {WORKING_DIRECTORY: None} if _NO_RELATIVE_PATH.match(error.message) else {}
    for var, value in read.items():
        name = var.partition("[")[0]
        if name in failed.args or (name != var and name in frame.values):
            continue
        tools = (tool for tool, fact in facts.items() if fact and _changes(fact, name, frame))
        newest = (next(filter(is_earlier, reversed(calls[tool])), None) for tool in tools)
        found = sorted(filter(None, newest), key=lambda call: -call.started)
        for call in found[:MAX_CHANGERS]:
            yield Origin(var, call, "changed", is_central=False, value=value, frames=(frame,))


def left_by_another(case: Investigation) -> Origin | None:
    """A tool failed on a variable that another tool was the last to change, and not on its arguments."""
    tool, last = case.trail.raised_in, next((one for one in case.trail.origins if one.by == "changed"), None)
    if not (last and tool and case.incident) or tool.tag != "tool" or tool.name == last.step.name:
        return None
    error = case.incident.root_error
    is_misused = error.type in OF_THE_WRONG_TYPE and "NoneType" not in error.message
    return None if is_misused or may_be_the_requests_fault(tool) else last


def _tool_facts(session: SessionLog) -> dict[object, dict[str, Any]]:
    facts = (mapping(one.value) for one in session.facts if one.name == "tool")
    return {str(fact.get("name")): fact for fact in facts if type(fact.get("changes")) is list}


def _changes(tool: dict[str, Any], name: str, frame: Frame) -> bool:
    """In another file or class, the same name is most likely another variable."""
    owners = {str(function).rpartition(".")[0] for function in (tool.get("function"), frame.function)}
    is_beside = tool.get("file") == frame.file and (len(owners) == 1 or not name.startswith("self."))
    is_listed = any(f"{name}.".startswith(f"{path}.") for path in tool["changes"])
    return is_listed and (is_beside or name == WORKING_DIRECTORY)
