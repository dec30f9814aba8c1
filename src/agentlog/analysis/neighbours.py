"""The few steps of other requests that a request's failure stems from, since they share a process."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice

from agentlog.analysis.checks.call_checks import OF_A_SHARED_RESOURCE
from agentlog.analysis.errors import leading_frame, quoted_words
from agentlog.analysis.failures import Incident
from agentlog.analysis.frame_values import FrameValues, operands
from agentlog.analysis.origins.judge import is_common
from agentlog.analysis.origins.sightings import Search, comparable
from agentlog.analysis.origins.source_flow import UNKNOWN, last_name, names_in
from agentlog.analysis.origins.traced_values import telling_leaves
from agentlog.journal.recording import Recording, Step
from agentlog.journal.records import Error

NEWEST_STEPS = 2_000
MOST_OF_A_KIND = 2
_LEAST_BLOCKING_MS = 500
_AT_ONCE_NS = 50_000_000
_REMOVES = re.compile("(?i)delete|remove|drop|evict|purge|archive|rename|(?<![a-z])move")
_A_MISS = re.compile("KeyError|NotFound|DoesNotExist|LookupError")


def bearing_on(incident: Incident, own: list[Step], run: Recording) -> list[Step]:
    """Of the steps that are not the request's `own`."""
    error, at, known = incident.root_error, incident.failure.at, set(own[-NEWEST_STEPS:])
    process = incident.innermost.session.info.process
    earlier = (one for one in reversed(run.steps) if one.tag in ("tool", "llm") and one.started < at)
    calls = [one for one in islice(earlier, NEWEST_STEPS) if one.session.info.process == process][::-1]
    others = [one for one in calls if one not in known]
    ours = [one for one in calls if one in known]
    found = (
        _left_a_value(error, at, ours, others),
        _removed_the_key(error, others),
        _held_the_resource(incident, others),
        _blocked_the_loop(ours, others, run),
    )
    return [step for each in found for step in islice(dict.fromkeys(each), MOST_OF_A_KIND)]


def _left_a_value(error: Error, at: int, ours: list[Step], others: list[Step]) -> Iterator[Step]:
    """As in a cache. Requests are much alike, so the source must name the call, or a model wrote it all."""
    frame = leading_frame(error)
    if frame is None or not frame.own:
        return
    own, theirs = Search(ours, "produced"), Search(others, "produced")
    for name, value in operands(frame, FrameValues(error)).items():
        flow = frame.flows.get(name, UNKNOWN)
        named = set(names_in(flow)) - set(map(last_name, ours))
        for data in (form for form in comparable(value)[:1] if telling_leaves(form)):
            is_a_stored_record = type(data) is dict and not (flow.results or flow.inputs)
            seen = [] if _newest(own, data, at) else _newest(theirs, data, at)
            makers = (
                one for one in seen if last_name(one) in named or (is_a_stored_record and one.tag == "llm")
            )
            yield from islice(makers, 1)


def _newest(search: Search, data: object, at: int) -> list[Step]:
    found = search.find(data, range(at), lambda step: step.end is not None and step.end.ended <= at)
    return [one.step for one in reversed(found) if one.form == "equal"]


def _removed_the_key(error: Error, others: list[Step]) -> Iterator[Step]:
    keys = [word for word in quoted_words(error) if not is_common(word) and _A_MISS.search(error.type)]
    actions = (one for one in reversed(others) if keys and _REMOVES.search(one.name))
    return (one for one in actions if any(value.data in keys for value in one.args.values()))


def _held_the_resource(incident: Incident, others: list[Step]) -> Iterator[Step]:
    """The last call of each other tool."""
    if OF_A_SHARED_RESOURCE.search(incident.root_error.message):
        last = {one.name: one for one in others if one.tag == "tool" and one.name != incident.innermost.name}
        yield from sorted(last.values(), key=lambda step: -step.started)


def _blocked_the_loop(ours: list[Step], others: list[Step], run: Recording) -> Iterator[Step]:
    """A timeout that a slow tool has held up cancels its call as soon as that tool returns."""
    for moment in [one.end.ended for one in ours if one.end and one.status == "cancelled"][-1:]:
        awaited = {one.get("name") for one in run.facts("tool") if one.get("coroutine")}
        tools = (one for one in others if one.tag == "tool" and one.name not in awaited)
        slow = (one for one in tools if (one.ms or 0) >= _LEAST_BLOCKING_MS)
        yield from (one for one in slow if one.end and 0 <= moment - one.end.ended < _AT_ONCE_NS)
