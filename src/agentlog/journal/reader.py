"""Reads segments into a Recording. Damage is skipped and reported, never fatal."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from operator import attrgetter
from pathlib import Path

import msgspec

from agentlog.journal import liveness, store
from agentlog.journal.excerpt import NEWEST_BYTES, Excerpt
from agentlog.journal.recording import Recording, SessionLog, Step
from agentlog.journal.records import (
    FORMAT,
    AnyRecord,
    Closed,
    End,
    Fact,
    Failure,
    Header,
    Notice,
    Part,
    Request,
    Session,
    Start,
)

UNDECODABLE = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)

DROPPED = "older steps were dropped to keep within AGENTLOG_MAX_MB"
UNREAD = "counts and totals are partial: older steps were not read; `agentlog context` reads them"
NEVER_READ = "counts and totals are partial: older steps were not read; `agentlog search` finds them"
LARGE_EXCERPT = 25
"""Times the size of the excerpt that the program itself reads."""

_FILE_TIME_LAG = 20_000_000
_decode = msgspec.json.Decoder(AnyRecord).decode


class JournalError(Exception):
    """What was asked for cannot be read; the message is for the user."""


class _Version(msgspec.Struct):
    format: int


def read(
    launch: Path, session_id: str | None = None, among: dict[str, list[Path]] | None = None
) -> Recording:
    """A session of this launch, by default its root, with its descendants, sought `among` these or all."""
    return _read(launch, session_id or store.root_id(launch), among or store.segments(launch), None)


def read_excerpt(launch: Path) -> Recording:
    """The launch's newest steps and its failures, in bounded time and memory."""
    excerpt = Excerpt(launch)
    return _read(launch, store.root_id(launch), excerpt.segments, excerpt)


def read_bounded(launch: Path, session_id: str) -> Recording:
    """As `read`, but of a launch too large to hold in memory, only a large excerpt."""
    sizes = (status.st_size for *_, status in store.each_segment(launch))
    if session_id != store.root_id(launch) or sum(sizes) <= NEWEST_BYTES * LARGE_EXCERPT:
        return read(launch, session_id)
    excerpt = Excerpt(launch, LARGE_EXCERPT)
    return _read(launch, session_id, excerpt.segments, excerpt)


def _read(
    launch: Path, session_id: str, segments: dict[str, list[Path]], excerpt: Excerpt | None
) -> Recording:
    sessions = sessions_in(launch, segments)
    if session_id not in sessions:
        raise JournalError(f"session {session_id} has no readable journal in {launch}")
    if session_id != store.root_id(launch):
        sessions = _descendants(sessions, session_id)

    # Asked before reading: a process found dead has by then written all that it ever will.
    alive = {name: liveness.is_alive(launch, name) for name in {info.process for info in sessions.values()}}
    logs = {info.id: SessionLog(info, alive[info.process]) for info in sessions.values()}
    assembly = _Assembly(excerpt)
    for log in logs.values():
        assembly.add_session(log, segments[log.info.id])
    if unreadable := len(segments) - len(sessions) if session_id == store.root_id(launch) else 0:
        assembly.notices["a session with an unreadable header was skipped"] = unreadable
    unread = excerpt is not None and excerpt.is_partial
    last_drop = store.dropped_until(launch)
    dropped = bool(last_drop) and last_drop + _FILE_TIME_LAG > sessions[session_id].started
    dropped |= not unread and any(_has_gap(segments[name]) for name in logs)
    why_partial = NEVER_READ if excerpt and excerpt.scale > 1 else UNREAD
    notices = {text: 1 for text, applies in ((why_partial, unread), (DROPPED, dropped)) if applies}
    return Recording(
        logs[session_id], logs, assembly.linked_steps(), notices | assembly.notices, dropped, unread
    )


def _has_gap(segments: list[Path]) -> bool:
    return not segments[-1].name.endswith(f".{len(segments)}.jsonl")


def sessions_in(launch: Path, segments: dict[str, list[Path]] | None = None) -> dict[str, Session]:
    """Oldest first, from the headers alone."""
    found = []
    for session_id, paths in (store.segments(launch) if segments is None else segments).items():
        info = next(filter(None, map(read_header, paths)), None)
        if info is not None and info.id == session_id:
            found.append(info)
    return {info.id: info for info in sorted(found, key=lambda info: (not info.root, info.started))}


def root_of(launch: Path) -> Session | None:
    first = store.segment_path(launch, store.root_id(launch), 1)
    return read_header(first) or sessions_in(launch).get(store.root_id(launch))


def read_header(segment: Path) -> Session | None:
    line = next(_lines(segment), b"")
    try:
        version = msgspec.json.decode(line, type=_Version).format
        if version > FORMAT:
            raise JournalError(f"{segment} has journal format {version}; upgrade agentlog to read it")
        header = _decode(line)
    except UNDECODABLE:
        return None
    return header.session if isinstance(header, Header) else None


def _lines(segment: Path) -> Iterator[bytes]:
    try:
        with segment.open("rb") as file:
            yield from file
    except FileNotFoundError:
        return  # Retention dropped it after it was listed.


def _descendants(sessions: dict[str, Session], top: str) -> dict[str, Session]:
    family = {top: sessions[top]}
    for info in sessions.values():
        if info.parent in family or info.id in sessions[top].uses:
            family[info.id] = info
    return family


class _Assembly:
    def __init__(self, excerpt: Excerpt | None) -> None:
        self._excerpt = excerpt
        self.steps: list[Step] = []
        self._by_span: dict[str, Step] = {}
        self._namesakes: dict[tuple[str, str], Step] = {}
        """Steps whose span id is also that of one in another trace."""
        self.failures: dict[str, Failure] = {}
        self.notices: Counter[str] = Counter()

    def add_session(self, log: SessionLog, segments: list[Path]) -> None:
        by_span: dict[str, Step] = {}
        notices: Counter[str] = Counter()
        for segment in segments:
            parts: dict[int, Part] = {}
            lines = _lines(segment)
            for line in self._excerpt.lines(segment, lines) if self._excerpt else lines:
                try:
                    record = _decode(line)
                except UNDECODABLE:
                    # A living writer may be in the middle of its last line.
                    if line.strip() and (line.endswith(b"\n") or not log.alive):
                        notices["a torn journal line was skipped"] += 1
                    continue
                # Nearly all records are these, and `match` is several times slower.
                if type(record) is Start or type(record) is End:
                    step = by_span.get(record.span)
                    if step is None or step.first.trace != record.trace:
                        step = by_span[record.span] = self._step_of(log, record)
                    if type(record) is End and step.end is None:
                        step.end, first = record, step.first
                        record.trace, record.span = first.trace, first.span  # One copy is enough.
                    continue
                match record:
                    case Part():
                        parts[record.id] = record
                    case Request():
                        if step := by_span.get(record.span):
                            step.request, step.request_parts = record, parts
                    case Failure():
                        known = self.failures.setdefault(record.id, record)
                        if known.like and not record.like:  # A repeat that went on to end the process.
                            known.error, known.at, known.like = record.error, record.at, None
                        if step := by_span.get(record.span):
                            step.failure = self.failures[record.id]
                    case Notice():
                        notices[record.text] = max(notices[record.text], record.count)
                    case Fact():
                        log.facts.append(record)
                    case Closed():
                        log.closed = record
        self.notices.update(notices)

    def _step_of(self, log: SessionLog, record: Start | End) -> Step:
        """A step may start in one session and end in another."""
        step = Step(log, record)
        known = self._by_span.setdefault(record.span, step)
        if known is not step and known.first.trace != record.trace:
            known = self._namesakes.setdefault((record.trace, record.span), step)
        if known is step:
            self.steps.append(step)
        return known

    def linked_steps(self) -> list[Step]:
        for failure in self.failures.values():
            if failure.like and failure.like not in self.failures:
                failure.at = 0  # So that views prefer any failure like it that still has its values.
        steps, by_span = self.steps, self._by_span
        steps.sort(key=attrgetter("first.step"))
        steps.sort(key=attrgetter("first.at"))
        by_span |= {span: step for (_, span), step in self._namesakes.items()}
        for step in steps:
            parent = by_span.get(step.first.parent or step.session.info.parent_span or "")
            if parent and not step.first.parent and parent.end and parent.end.ended < step.first.at:
                parent = None  # A worker outlives the step that happened to start it.
            if parent is not None and not _descends_from(parent, step):
                step.parent = parent
            if step.end and step.end.failure:
                step.failure = self.failures.get(step.end.failure)
        return steps


def _descends_from(step: Step | None, ancestor: Step) -> bool:
    """Views walk up through parents, so a damaged journal must not give them a loop."""
    if step is not None and step.first.at < ancestor.first.at:
        return False
    while step is not None and step is not ancestor:
        step = step.parent
    return step is ancestor
