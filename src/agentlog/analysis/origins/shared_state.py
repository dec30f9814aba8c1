"""The tools that changed a variable of the failing line in place, as far as their source shows."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from functools import cache

from agentlog.analysis.checks.call_checks import OUTAGE, may_be_the_requests_fault
from agentlog.analysis.failures import FrameValues, Incident, leading_frame, operands
from agentlog.analysis.origins.links import Origin
from agentlog.analysis.trail import Trail
from agentlog.journal.recording import Step
from agentlog.journal.records import WORKING_DIRECTORY
from agentlog.values import Value
from agentlog.wire.loose import mapping

MAX_CHANGERS = 2

_NO_RELATIVE_PATH = re.compile(r"\[Errno 2\] [^:]*: '[^/]")


def changers(incident: Incident, calls: Mapping[str, list[Step]]) -> Iterator[Origin]:
    """For each variable, the last call of each such tool, the newest first."""
    error, failed = incident.root_error, incident.innermost
    frame = leading_frame(error)
    if frame is None or not frame.own or OUTAGE.search(error.type):
        return
    changes_in = cache(lambda session: _changes([one.value for one in session.facts if one.name == "tool"]))
    changes = {name: changes_in(same[0].session).get(name) for name, same in calls.items()}

    def is_earlier(call: Step) -> bool:
        is_here = call.session.info.process == failed.session.info.process
        return is_here and call not in incident.all_steps and call.started < incident.failure.at

    read: dict[str, Value | None] = {**operands(frame, FrameValues(error))}
    read |= {WORKING_DIRECTORY: None} if _NO_RELATIVE_PATH.match(error.message) else {}
    for var, value in read.items():
        if (name := var.partition("[")[0]) != var and name in frame.values:
            continue
        tools = (tool for tool, paths in changes.items() if paths and _is_among(name, paths))
        newest = (next(filter(is_earlier, reversed(calls[tool])), None) for tool in tools)
        found = sorted(filter(None, newest), key=lambda call: -call.started)
        for call in found[:MAX_CHANGERS] if name not in failed.args else ():
            yield Origin(var, call, "changed", is_central=False, value=value, frames=(frame,))


def left_by_another(trail: Trail) -> Origin | None:
    """A tool failed on a variable that another tool was the last to change, and not on its arguments."""
    tool, last = trail.raised_in, next((one for one in trail.origins if one.by == "changed"), None)
    is_anothers = tool and last and tool.tag == "tool" and tool.name != last.step.name
    return last if tool and is_anothers and not may_be_the_requests_fault(tool) else None


def _changes(facts: list[object]) -> dict[object, list[str]]:
    return {fact.get("name"): fact["changes"] for fact in map(mapping, facts) if "changes" in fact}


def _is_among(name: str, paths: list[str]) -> bool:
    return any(name == path or name.startswith(f"{path}.") for path in paths)
