"""Turns the spans of one run into numbered steps in sessions. Pure."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from msgspec import structs

from agentlog import settings
from agentlog.journal.records import Closed, Failure, Session
from agentlog.short_text import counted
from agentlog.trace_import.redacted_spans import ReceivedSpan, SessionMention, SpanKey, SpanRecords
from agentlog.trace_import.repeats import Repeats, find_repeats, shared_failures
from agentlog.trace_import.session_groups import Family, ancestors

MAX_GAPS_NAMED = 8

Gap = tuple[int, int]
"""The first and the last of a run of missing step numbers."""


@dataclass(slots=True)
class Assembled:
    info: Session
    closed: Closed | None
    steps: list[tuple[ReceivedSpan, SpanRecords]] = field(default_factory=list)
    gaps: list[Gap] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)


def assemble(family: Family, ids: Mapping[str, str]) -> list[Assembled]:
    """The root comes first. `ids` has each session's id in the store, by its key."""
    spans = {each.key: each for each in family.spans}
    repeats = find_repeats(spans)
    kept = [each for each in family.spans if each.key not in repeats.stand_ins]
    stated = {repeats.resolved(each.key): each.number for each in family.spans if each.number}
    stated |= {each.key: each.number for each in kept if each.number}
    readings = _readings(kept, spans, repeats)
    members: dict[str, list[ReceivedSpan]] = {key: [] for key in family.sessions}
    for arrival in kept:
        members[family.session_of[arrival.key]].append(arrival)
    sessions = []
    for key, own in members.items():
        session = _session(family, family.sessions[key], own, ids)
        session.steps = [(each, readings[each.key]) for each in own]
        session.gaps = _number(session.steps, stated)
        session.info.missing_steps = sum(last - first + 1 for first, last in session.gaps)
        session.notices = list(_missing(session, set(spans)))
        sessions.append(session)
    root = sessions[0]
    _start_parents_first({each.info.id: each.info for each in sessions})
    root.notices += _about_the_whole(family, root.info, kept, readings)
    _tell_processes_apart(sessions)
    return sessions


def _readings(
    kept: list[ReceivedSpan], spans: Mapping[SpanKey, ReceivedSpan], repeats: Repeats
) -> dict[SpanKey, SpanRecords]:
    """Copies, tied to one another."""
    failures = shared_failures(spans)
    found = {}
    for arrival in kept:
        end, failure = structs.replace(arrival.read.end), failures.get(arrival.key)
        above = (repeats.resolved(each.key) for each in ancestors(arrival, spans))
        outside = None if (arrival.trace, arrival.parent) in spans else arrival.parent
        end.parent = next((key[1] for key in above if key != arrival.key), outside)
        if _only_follows(arrival, spans.get((arrival.trace, arrival.parent or "")), failures):
            end.parent = None
        end.failure = failure.id if failure else None
        if type(asker := (end.fields or {}).get("asked_by")) is str:
            end.fields = (end.fields or {}) | {"asked_by": repeats.resolved((arrival.trace, asker))[1]}
        found[arrival.key] = structs.replace(arrival.read, end=end, failure=failure)
        if arrival.key in repeats.wrappers:
            end.tag, end.answer, found[arrival.key].request = "span", None, {}
    return found


def _only_follows(
    arrival: ReceivedSpan, parent: ReceivedSpan | None, failures: Mapping[SpanKey, Failure]
) -> bool:
    """A crash's span hangs under the step that it came out of, only to stay in that trace."""
    end = arrival.read.end
    if parent is None or end.tag != "error" or parent.key not in failures:
        return False
    return failures[parent.key] is failures.get(arrival.key) and parent.read.end.ended <= end.at


def _session(
    family: Family, mention: SessionMention, own: list[ReceivedSpan], ids: Mapping[str, str]
) -> Assembled:
    is_root = mention.key == family.root
    timed = [each.read.end for each in (family.spans if is_root else own) or family.spans]
    started, ended = min((end.at for end in timed), default=1), max((end.ended for end in timed), default=1)
    if mention.info is not None:
        info, closed = structs.replace(mention.info), mention.closed
    else:
        info = structs.replace(mention.outline or Session(id="", started=started, process="", pid=0))
        closed = structs.replace(mention.ending or Closed(at=ended))
        if own:  # A long session has a span in each of its traces.
            info.started, closed.at = min(info.started, started), max(closed.at, ended)
        info.agent = mention.agent
        if mention.label:
            info.agent, info.task = mention.service, mention.label
        elif is_root:
            info.task = next(filter(None, (each.service for each in family.sessions.values())), None)
    info.id, info.root, info.imported = ids[mention.key], is_root, mention.key
    info.parent = None if is_root else ids[_parent_of(mention, family)]
    info.process = mention.process or ""
    info.shapes_only |= settings.current().shapes_only
    return Assembled(info, closed)


def _parent_of(mention: SessionMention, family: Family) -> str:
    """The root stands for a parent that left no span."""
    is_known = mention.parent in family.sessions and mention.parent != mention.key
    return mention.parent if is_known and mention.parent else family.root


def _start_parents_first(sessions: Mapping[str, Session]) -> None:
    """Readers meet sessions in the order they started, and a parent's first span may follow its child's."""
    for child in sessions.values():
        passed = {child.id}
        while (parent := sessions.get(child.parent or "")) and parent.id not in passed:
            parent.started = min(parent.started, child.started - 1)
            passed.add(parent.id)
            child = parent


def _tell_processes_apart(sessions: list[Assembled]) -> None:
    """Views ask whether a crash was in the root's process. A session is taken to be, unless it says not."""
    usual = next(filter(None, (each.info.process for each in sessions)), "")
    places: dict[str, int] = {}
    for each in sessions:
        place = places.setdefault(each.info.process or usual, len(places))
        each.info.process, each.info.pid = f"elsewhere-{place}", place


def _number(steps: list[tuple[ReceivedSpan, SpanRecords]], stated: Mapping[SpanKey, int]) -> list[Gap]:
    """Our own numbers are kept, and other spans follow the last of them."""
    taken: dict[int, SpanKey] = {}
    for arrival, _ in steps:
        if arrival.key in stated:
            taken.setdefault(stated[arrival.key], arrival.key)
    numbers = {key: number for number, key in taken.items()}
    further = itertools.count(max(taken, default=0) + 1)
    for arrival, reading in steps:
        reading.end.step = numbers.get(arrival.key) or next(further)
    return [(low + 1, high - 1) for low, high in itertools.pairwise([0, *sorted(taken)]) if high > low + 1]


def gaps_text(gaps: list[Gap]) -> str:
    named = [str(first) if first == last else f"{first}-{last}" for first, last in gaps[:MAX_GAPS_NAMED]]
    return ", ".join([*named, *["…"][: len(gaps) > MAX_GAPS_NAMED]])


def _missing(session: Assembled, present: set[SpanKey]) -> Iterator[str]:
    place = "" if session.info.root else f" in {session.info.id}"
    if session.gaps:
        yield f"{counted(session.info.missing_steps, 'missing step')}{place}: {gaps_text(session.gaps)}"
    parents = {
        (each.trace, each.parent or "") for each, _ in session.steps if each.parent and not each.number
    }
    if absent := len(parents - present):
        yield f"{counted(absent, 'missing parent span')}{place}"


def _about_the_whole(
    family: Family, root: Session, kept: list[ReceivedSpan], readings: Mapping[SpanKey, SpanRecords]
) -> Iterator[str]:
    is_renamed = root.id != family.root and not family.sessions[family.root].label
    yield "recorded elsewhere" + (f" as {family.root}" if is_renamed else "")
    calls = [readings[each.key] for each in kept if readings[each.key].end.tag == "llm"]
    if without := sum(not call.request for call in calls):
        yield f"messages were not exported for {counted(without, 'model call')}"
