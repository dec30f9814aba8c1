"""From a run in the store to a bundle."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

import msgspec

from agentlog import checkouts
from agentlog.bundles import redacting_again
from agentlog.bundles.bundle_file import VERSION, Bundle, Heading
from agentlog.journal import line_scan, reader, segments, store
from agentlog.journal.notices import NO_SESSION, TORN
from agentlog.journal.records import FORMAT, Fact, Header, Notice, Opened, Record, Session, SessionRecord
from agentlog.moved_paths import HOME, PROJECT, moved_in_json
from agentlog.trace_import.imported_segments import EVIDENCE
from agentlog.wire.loose import mapping


def pack(launch: Path, session_id: str) -> Bundle:
    recording = reader.read(launch)
    root = recording.session.info
    if root.folder is None and root.cwd and Path(root.cwd).is_dir():
        root.folder = checkouts.place_in_project(root.cwd)
    records = list(_records(launch, root))
    for step in recording.steps:
        if step.progress:
            info = step.session.info
            records += Opened(s=info.id, info=info), msgspec.structs.replace(step.progress, s=info.id)
    if redacting_again.is_needed(recording):
        records = redacting_again.redacted(records)
    project = checkouts.recorded_project(root.cwd, root.folder) or root.cwd or ""
    text = msgspec.json.Encoder().encode_lines(records).decode()
    lines = moved_in_json(text, {str(project): PROJECT, str(Path.home()): HOME}).encode().splitlines()
    return Bundle(Heading(VERSION, session_id, recording.dropped), lines)


def without_local_facts(record: Record) -> Record | None:
    """What holds only in the store that it was written in. An import must not trust it either."""
    if isinstance(record, Opened):
        record.nth = 0
    elif isinstance(record, Fact) and record.name == "conditions":
        record.value = mapping(record.value) | {"home": ""}
    elif isinstance(record, Fact) and record.name == EVIDENCE:
        return None
    return record


def _records(launch: Path, root: Session) -> Iterator[Record]:
    """Each segment begins with a header. The first holds only the root session."""
    yield from (Header(format=FORMAT), Opened(s=root.id, info=root))
    for segment in segments.of(launch):
        if segment.name == store.ROOT_FILE:
            continue
        yield Header(format=FORMAT)
        opened, problems = {root.id}, set()
        yield Opened(s=root.id, info=root)
        for line in filter(bytes.strip, line_scan.split(segment.read())):
            record = line_scan.decoded(line)
            if record is None:
                problems.add(TORN)
            elif isinstance(record, Opened) and record.s == record.info.id:
                if record.s not in opened:
                    opened.add(record.s)
                    yield msgspec.structs.replace(record, nth=0)
            elif isinstance(record, SessionRecord) and record.s not in opened:
                problems.add(NO_SESSION)
            elif not isinstance(record, Header | Opened) and (kept := without_local_facts(record)):
                yield kept
        yield from (Notice(s=root.id, text=text) for text in sorted(problems))
