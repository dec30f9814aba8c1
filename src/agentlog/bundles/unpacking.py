"""From a bundle to a run in the store. The bundle names no file: each name here is ours."""

from __future__ import annotations

import re
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import msgspec

from agentlog import checkouts, settings
from agentlog.bundles.bundle_file import Bundle, BundleRefused, damaged
from agentlog.bundles.packing import without_local_facts
from agentlog.journal import line_scan, reader, segments, store
from agentlog.journal.records import (
    FORMAT,
    Header,
    Notice,
    Opened,
    Part,
    Record,
    Request,
    Session,
    SessionRecord,
    is_failure,
)
from agentlog.moved_paths import HOME, PROJECT, moved_in_json
from agentlog.trace_import import store_update
from agentlog.trace_import.redacted_spans import digest, is_own_id
from agentlog.trace_import.spans import LIMIT, MAX_BYTES

ELSEWHERE = "recorded elsewhere"

_SESSION_ID = re.compile(rb"sess_[0-9a-f]{8,32}")
_TIMES = ("started", "at", "ended", "told")
_WRITER = segments.writer_name(0, "0-000000")

Segments = list[list[Record]]


@dataclass(frozen=True, slots=True)
class Unpacked:
    launch: Path
    session: str
    is_new: bool


def unpack(bundle: Bundle, name: str) -> Unpacked:
    current, (root, found) = settings.current(), _checked(bundle, name)
    if current.shapes_only and not root.shapes_only:
        raise BundleRefused(f"{name} holds whole values, which AGENTLOG_VALUES=shapes keeps out of the store")
    opened = {record.s for records in found for record in records if isinstance(record, Opened)}
    session = bundle.heading.session if bundle.heading.session in opened else root.id
    with store_update.only_import(current.store) as aside:
        taken = {store.root_id(launch): launch for launch in store.launches(current.store)}
        ids = {each: each for each in opened}
        while (launch := taken.get(ids[root.id])) is not None:
            if _is_same_run(reader.root_of(launch), root):
                return Unpacked(launch, ids[session], is_new=False)
            ids = {each: "sess_" + digest(ids[each]) for each in opened}
        if ids[root.id] != root.id:
            root, found = _checked(_renamed(bundle, ids), name)
        launch = store.launch_folder(current.store, root.id, time.time_ns())
        files = dict(_files(launch, root, found))
        if bundle.heading.dropped:
            files[launch / store.DROPPED_FILE] = b""
        size = store_update.move_in({launch: files}, aside, current.max_bytes)
    store_update.make_room(size, current.store, current.max_bytes)
    return Unpacked(launch, ids[session], is_new=True)


def _is_same_run(stored: Session | None, root: Session) -> bool:
    """The spans of a run, if they were imported, hold less than its bundle."""
    return stored is not None and (stored.started, stored.imported) == (root.started, root.imported)


def _renamed(bundle: Bundle, ids: dict[str, str]) -> Bundle:
    def renamed(found: re.Match[bytes]) -> bytes:
        return ids.get(found[0].decode(), found[0].decode()).encode()

    return Bundle(bundle.heading, [_SESSION_ID.sub(renamed, line) for line in bundle.lines])


def _checked(bundle: Bundle, name: str) -> tuple[Session, Segments]:
    """Its root session, and its records with this checkout's paths."""
    opening = line_scan.decoded(b"".join(bundle.lines[1:2]))
    if not (isinstance(opening, Opened) and opening.info.root):
        raise damaged(name, "it does not begin with a run")
    project = Path.cwd() if opening.info.folder is None else checkouts.project_of(Path.cwd())
    text = moved_in_json(b"\n".join(bundle.lines).decode(), {PROJECT: str(project), HOME: str(Path.home())})
    found: Segments = []
    opened: set[str] = set()
    for number, line in enumerate(text.encode().splitlines(), 2):
        record = line_scan.decoded(line)
        if isinstance(record, Header):
            if record.format > FORMAT:
                raise BundleRefused(f"{name} has journal format {record.format}; upgrade agentlog to read it")
            found.append([])
            opened.clear()
        elif record is None or not found or not _is_sound(record, opened, opening.info.id):
            raise damaged(name, f"line {number} is not a valid record")
        elif kept := without_local_facts(record):
            found[-1].append(kept)
    if any(size > MAX_BYTES for records in found for size in _request_sizes(records)):
        raise damaged(name, f"one of its requests would be larger than {LIMIT}")
    first = found[0][0]
    assert isinstance(first, Opened)
    return first.info, found


def _is_sound(record: Record, opened: set[str], root: str) -> bool:
    """Adds to `opened`, which has the sessions of this segment so far."""
    timed = record.info if isinstance(record, Opened) else record
    if not all(0 <= getattr(timed, field, 0) < 2**63 for field in _TIMES):
        return False
    if isinstance(record, Opened):
        opened.add(record.s)
        return is_own_id(record.s) and record.s == record.info.id and record.info.root == (record.s == root)
    if isinstance(record, Part):
        return 0 <= record.after < record.id and 0 <= record.same < record.id
    return isinstance(record, SessionRecord) and record.s in opened


def _request_sizes(records: list[Record]) -> Iterator[int]:
    """Upper bounds. Requests share parts, so a small file could stand for a vast request."""
    parts = {record.id: record for record in records if isinstance(record, Part)}
    chains: dict[int, int] = {}
    for number in sorted(parts):
        part = parts[number]
        chains[number] = len(parts.get(part.same, part).data) + chains.get(part.after, 0)
    largest = max((len(part.data) for part in parts.values()), default=0)
    for request in (record for record in records if isinstance(record, Request)):
        runs = [run for runs in request.lists.values() for run in runs]
        runs += [(part, 1) for part in request.parts.values()]
        yield sum(min(chains.get(last, 0), max(length, 0) * largest) for last, length in runs)


def _files(launch: Path, root: Session, found: Segments) -> Iterator[tuple[Path, bytes]]:
    encode = msgspec.json.encode
    opening = Opened(s=root.id, info=root)
    yield launch / store.ROOT_FILE, segments.HEADER + encode(opening) + b"\n"
    last: list[Record] = [opening, Notice(s=root.id, text=ELSEWHERE)]
    for number, records in enumerate([*found[1:], last], 1):
        data, failures = bytearray(segments.HEADER), bytearray()
        for record in records:
            if isinstance(record, SessionRecord) and is_failure(record):
                failures += segments.failure_line(record.s, len(data))
                if record.s == root.id:
                    yield launch / store.ROOT_FAILED_FILE, b""
            data += encode(record) + b"\n"
        segment = segments.Segment(True, _WRITER, number, launch)
        yield segment.path, bytes(data)
        if failures:
            yield segment.beside(segments.FAILED), bytes(failures)
