"""An imported run as journal segments, and back as evidence for the next import to add to."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path

import msgspec
from msgspec import Raw, structs

from agentlog.journal import reader, segments, store
from agentlog.journal.parts import PartTable
from agentlog.journal.records import (
    End,
    Fact,
    Notice,
    Opened,
    Record,
    Request,
    SessionRecord,
    Start,
    StepRecord,
)
from agentlog.journal.results import verdict_in
from agentlog.journal.segments import Segment
from agentlog.journal.writer import SEGMENT_BYTES
from agentlog.trace_import.redacted_spans import Evidence, ReceivedSpan, SpanRecords
from agentlog.trace_import.session_builder import Assembled
from agentlog.trace_import.session_groups import Family
from agentlog.wire.formats import GEN_AI

EVIDENCE = "evidence"
"""The fact that follows the root in the root file: what a later import needs, and the steps do not say."""

_PROCESS = "0-000000"
_encode_lines = msgspec.json.Encoder().encode_lines
_split_object = msgspec.json.Decoder(dict[str, Raw]).decode


class _EvidenceFact(msgspec.Struct):
    value: Evidence


def files(
    launch: Path, family: Family, sessions: list[Assembled], facts: dict[str, list[Fact]]
) -> Iterator[tuple[Path, bytes]]:
    """No session spans two segments, so that the store's sweep takes all of one or none."""
    root = next(session for session in sessions if session.info.root)
    opening = [Opened(info=root.info), _evidence_fact(family, sessions)]
    yield launch / store.ROOT_FILE, segments.HEADER + _encoded(root, opening)
    writer, waiting = segments.writer_name(0, _PROCESS), sessions[::-1]
    for number in itertools.count(1):
        data, failed, table = bytearray(segments.HEADER), b"", PartTable()
        while waiting and len(data) < SEGMENT_BYTES:
            session = waiting.pop()
            records: list[Record] = [Opened(info=session.info), *facts.get(session.info.id, ())]
            records += [Notice(text=text) for text in session.notices]
            data += _encoded(
                session, [*records, *_step_records(session, table), *filter(None, [session.closed])]
            )
            if any(_has_failed(reading) for _, reading in session.steps):
                failed += segments.failure_line(session.info.id)
                if session is root:
                    yield launch / store.ROOT_FAILED_FILE, b""
        segment = Segment(True, writer, number, launch)
        yield segment.path, bytes(data)
        if failed:
            yield segment.beside(segments.FAILED), failed
        if not waiting:
            return


def _encoded(session: Assembled, records: Iterable[Record]) -> bytes:
    name = session.info.id
    return _encode_lines(
        [structs.replace(each, s=name) if isinstance(each, SessionRecord) else each for each in records]
    )


def _step_records(session: Assembled, table: PartTable) -> Iterator[Record]:
    written = set()
    for arrival, reading in session.steps:
        end = reading.end
        yield Start(**{name: getattr(end, name) for name in StepRecord.__struct_fields__})
        if reading.request:
            request = Request(span=end.span, format=GEN_AI.name)
            yield from table.store(request, reading.whole_request(), lambda _, redacted: redacted)
            yield request
        if reading.failure and reading.failure.id not in written:
            written.add(reading.failure.id)
            yield reading.failure
        if not arrival.is_unended:
            yield structs.replace(end, args=None, fields=None)
        if verdict := verdict_in(end):
            yield verdict


def _has_failed(reading: SpanRecords) -> bool:
    verdict = verdict_in(reading.end)
    return reading.failure is not None or (verdict is not None and not verdict.passed)


def _evidence_fact(family: Family, sessions: list[Assembled]) -> Fact:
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


def _is_whole_in(step: SpanRecords, arrival: ReceivedSpan) -> bool:
    given = arrival.read
    return not (arrival.is_unended or given.failure) and step.end.tag == given.end.tag


def stored_outline(launch: Path) -> Evidence:
    """Without what the steps hold. Empty if it cannot be read."""
    opening = segments.opening(launch)
    third_line = b"".join(opening.read().split(b"\n", 3)[2:3]) if opening else b""
    try:
        return msgspec.json.decode(third_line, type=_EvidenceFact).value
    except reader.UNDECODABLE:
        return Evidence()


def stored_evidence(launch: Path) -> tuple[Evidence, dict[str, list[Fact]]]:
    """With each session's other facts, such as notes. Spans whose steps were swept away are left out."""
    evidence, recording = stored_outline(launch), reader.read(launch)
    steps = {(step.first.trace, step.first.span): step for step in recording.steps}
    one_copy = functools.cache(lambda _, raw: Raw(raw))
    for arrival in evidence.spans:
        if arrival.reading is None and (step := steps.get(arrival.key)) and step.end:
            end = End(**{name: getattr(step.end, name) for name in End.__struct_fields__})
            end.args, end.fields = step.first.args, step.first.fields
            arrival.reading = SpanRecords(end=end)
            arrival.reading.set_request(_split_object(step.request_body() or b"{}"), one_copy)
    evidence.spans = [each for each in evidence.spans if each.reading]
    facts = {
        name: [fact for fact in log.facts if fact.name != EVIDENCE]
        for name, log in recording.sessions.items()
    }
    return evidence, facts
