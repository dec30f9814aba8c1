"""An imported launch as journal segments, and back as evidence for the next import to add to."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import msgspec
from msgspec import Raw, structs

from agentlog.importing.assembly import Assembled
from agentlog.importing.evidence import Arrival, Evidence, Reading
from agentlog.importing.grouping import Family
from agentlog.journal import reader, store
from agentlog.journal.parts import PartTable
from agentlog.journal.records import FORMAT, Fact, Header, Notice, Record, Request, Start
from agentlog.wire.formats import GEN_AI

EVIDENCE = "evidence"
"""The fact that follows the root's header: what a later import needs, and the steps do not say."""

_encode_lines = msgspec.json.Encoder().encode_lines
_split_object = msgspec.json.Decoder(dict[str, Raw]).decode


class _EvidenceFact(msgspec.Struct):
    value: Evidence


def segment(session: Assembled, facts: list[Fact]) -> bytes:
    """The whole session in one segment, so that the store's sweep takes all of it or none."""
    records: list[Record] = [Header(format=FORMAT, session=session.info), *facts]
    records += [Notice(text=text) for text in session.notices]
    records += _step_records(session)
    return _encode_lines([*records, *filter(None, [session.closed])])


def _step_records(session: Assembled) -> Iterator[Record]:
    table, written = PartTable(), set()
    for arrival, reading in session.steps:
        end = reading.end
        yield Start(**{name: getattr(end, name) for name in Start.__struct_fields__})
        if reading.request:
            request = Request(span=end.span, format=GEN_AI.name)
            yield from table.store(request, reading.request, lambda _, redacted: redacted)
            yield request
        if reading.failure and reading.failure.id not in written:
            written.add(reading.failure.id)
            yield reading.failure
        if not arrival.is_unended:
            yield structs.replace(end, args=None, fields=None)


def evidence_fact(family: Family, sessions: list[Assembled]) -> Fact:
    ids = {each.info.imported: each.info.id for each in sessions}
    steps = (step for session in sessions for step in session.steps)
    in_steps = {arrival.key for arrival, reading in steps if _is_whole_in(reading, arrival)}
    evidence = Evidence(
        sessions=[structs.replace(each, id=ids[each.key]) for each in family.sessions.values()],
        spans=[
            structs.replace(each, reading=None) if each.key in in_steps else each for each in family.spans
        ],
    )
    return Fact(name=EVIDENCE, value=evidence)


def _is_whole_in(step: Reading, arrival: Arrival) -> bool:
    given = arrival.read
    return not (arrival.is_unended or given.failure) and step.end.tag == given.end.tag


def stored_outline(launch: Path) -> Evidence:
    """Without what the steps hold. Empty if it cannot be read."""
    try:
        with store.segment_path(launch, store.root_id(launch), 1).open("rb") as file:
            return msgspec.json.decode(b"".join(islice(file, 1, 2)), type=_EvidenceFact).value
    except (FileNotFoundError, *reader.UNDECODABLE):
        return Evidence()


def stored_evidence(launch: Path) -> tuple[Evidence, dict[str, list[Fact]]]:
    """With each session's other facts, such as notes. Spans whose steps were swept away are left out."""
    evidence, recording = stored_outline(launch), reader.read(launch)
    steps = {(step.first.trace, step.first.span): step for step in recording.steps}
    for arrival in evidence.spans:
        if arrival.reading is None and (step := steps.get(arrival.key)) and step.end:
            end = structs.replace(step.end, args=step.first.args, fields=step.first.fields)
            arrival.reading = Reading(end=end, request=_split_object(step.request_body() or b"{}"))
    evidence.spans = [each for each in evidence.spans if each.reading]
    facts = {
        name: [fact for fact in log.facts if fact.name != EVIDENCE]
        for name, log in recording.sessions.items()
    }
    return evidence, facts
