"""Appends a process's records to its segments: one write a record, with no buffer and no thread."""

from __future__ import annotations

import contextlib
from collections import deque
from collections.abc import Callable, Mapping
from typing import TypeVar

import msgspec
from msgspec import Raw
from msgspec.structs import replace

from agentlog import faults
from agentlog.journal import segments, store
from agentlog.journal.liveness import Presence
from agentlog.journal.open_segment import OpenSegment
from agentlog.journal.os_errors import ignoring_os_errors, is_from_system
from agentlog.journal.parts import PartTable, Redactor, Screen, Split
from agentlog.journal.quota import BLOCK_BYTES, Quota
from agentlog.journal.records import (
    Closed,
    End,
    Failure,
    Notice,
    Opened,
    Record,
    Request,
    Session,
    SessionRecord,
    Start,
    StepRecord,
    is_failure,
)
from agentlog.journal.segments import Segment
from agentlog.lock import step_lock
from agentlog.originals import os, time, time_ns
from agentlog.paths import Path

SEGMENT_BYTES, MAX_SEGMENT_BYTES = 4_000_000, 32_000_000
RETRY_SECONDS = 1.0
MAX_SEGMENTS_BEFORE_FAILURE = 64

_WRITING = "writing to the store"
_encode_lines = msgspec.json.Encoder().encode_lines

T = TypeVar("T")


class Journal:
    """One process's share of a run's folder."""

    def __init__(self, launch: Path, max_bytes: int) -> None:
        self.launch = launch = Path(launch)
        self.name = store.root_id(launch)
        self.presence = Presence(launch)
        self.quota = Quota(store.store_of(launch), max_bytes)
        self.root: Session | None = None
        self.lost = 0
        self.latest_failed: Segment | None = None
        self._most_bytes = min(MAX_SEGMENT_BYTES, max_bytes // 32)
        self._usual_bytes = min(SEGMENT_BYTES, self._most_bytes)
        self._writer = segments.writer_name(time_ns(), self.presence.name)
        self._number = 0
        self._open: OpenSegment | None = None
        self._has_existed = os.access(launch, os.F_OK)
        self._is_inherited = False
        self._is_writing = False
        self._retry_at = 0.0

    @property
    def has_written(self) -> bool:
        return self._open is not None

    def is_in_segment(self, session: Session) -> bool:
        return self._open is not None and session.id in self._open.sessions

    def own_segments(self) -> list[Segment]:
        """The current one, and the last with a failure."""
        return list(filter(None, (self._open.segment if self._open else None, self.latest_failed)))

    def write(self, write: Callable[[OpenSegment, T], int], what: T) -> None:
        """`write` appends `what` to the segment, and says how many bytes."""
        with step_lock:
            # A signal handler or a finalizer may record during a write, and must not end its segment.
            is_nested = self._is_writing
            try:
                self._is_writing = True
                if self._retry_at and time.monotonic() < self._retry_at:
                    self.lost += 1
                    return
                current = self._open
                if (
                    current is None
                    or not current.is_usable()
                    or (current.is_full(self._usual_bytes, self._most_bytes) and not is_nested)
                ):
                    current = self._begin_segment()
                size = write(current, what)
                self._retry_at = 0.0
                self.quota.spend(size)
            except OSError as error:
                if not is_from_system(error):
                    raise
                self.lost += 1
                self._retry_at = time.monotonic() + RETRY_SECONDS
                report_unwritable(store.store_of(self.launch), error)
            finally:
                if not is_nested:
                    self._is_writing = False

    def close(self) -> None:
        """For a writer that is done before its process is."""
        if self._open is not None:
            self._open.close()
        self.presence.leave()
        self.quota.catch_up()

    def let_go(self) -> None:
        """In a forked child, where the segment and the lock are the parent's."""
        if self._open is not None:
            self._open.close()
        self.presence.let_go()
        self._writer = segments.writer_name(time_ns(), Presence(self.launch).name)
        self._number, self._is_inherited = 0, True

    def _begin_segment(self) -> OpenSegment:
        was_deleted = self._has_existed and not os.access(self.launch, os.F_OK)
        if not self._is_inherited and not self.presence.is_held():
            # Made again if need be, but a folder of the program's is never brought back.
            store.create_launch(self.launch, with_parents=not self._has_existed)
            self._has_existed = True
            self.presence.hold()
        if self.root is not None and segments.opening(self.launch) is None:
            _write_root(self.launch, self.root)
            self.quota.spend(2 * BLOCK_BYTES)
        new = None
        while new is None:
            # A number counts only once its file exists, since a gap would read as a deleted segment.
            segment = Segment(
                True, self._writer, self._number + 1, self.launch, self._writer.partition("-")[2]
            )
            with contextlib.suppress(FileExistsError):
                new = OpenSegment(segment, self._open)
            self._number = max(self._number, segment.number)
        old, self._open = self._open, new
        if old is not None:
            old.close()
            _keep_whole_if_all_failed(old)
        self.quota.spend(BLOCK_BYTES)
        if was_deleted:
            faults.notice(f"{self.launch} was deleted; earlier steps are gone", about=_WRITING)
        return new


class SessionWriter:
    """Writes one session's records, which need not be a session of this process or even a running one."""

    def __init__(self, journal: Journal, session: Session) -> None:
        self._journal = journal
        self._session = session
        self._segments_used = 0
        self._unlisted: deque[Segment] = deque(maxlen=MAX_SEGMENTS_BEFORE_FAILURE)
        """Its segments that do not list it as failed."""
        self._has_just_failed = False
        self._first: tuple[Segment, int] | None = None
        """Its first segment, and that file's time before the session was in it."""
        self.may_have_children = False
        if session.id == journal.name:
            journal.root = session

    @property
    def has_written(self) -> bool:
        return self._first is not None

    def segments(self) -> list[Segment]:
        """Those that can hold this session or its descendants, which spares a reader the older ones."""
        found = segments.of(self._journal.launch)
        if self._first is None or self._session.id == self._journal.name:
            return found
        first, began = self._first

        def is_recent(segment: Segment) -> bool:
            if segment.writer == first.writer:
                return segment.number >= first.number
            status = store.status_of(segment.path) if self.may_have_children else None
            return status is not None and status.st_mtime_ns >= began

        return list(filter(is_recent, found))

    def begin(self) -> None:
        """Puts the session on record, since a reader finds its children through it."""
        self.may_have_children = True
        if not self._journal.is_in_segment(self._session):
            self._journal.write(self._append, [])

    def write(self, record: SessionRecord) -> None:
        record.s = self._session.id
        self._journal.write(self._write, record)

    def write_request(
        self,
        request: Request,
        body: Mapping[str, Raw],
        redact: Redactor,
        split: Split | None = None,
        start: Start | None = None,
        screen: Screen | None = None,
    ) -> None:
        """With the step's `start`, if that is not yet written, in the same write."""

        def write(current: OpenSegment, request: Request) -> int:
            # Taken away meanwhile, since it lists parts before they are written.
            table, current.parts = current.parts, None
            table = table or PartTable(current.part_ids)
            records: list[Record] = [*table.store(request, body, redact, split, screen), request]
            size = self._append(current, records if start is None else [start, *records])
            current.parts, current.largest_request = table, max(current.largest_request, size)
            if start is not None:
                current.starts[start.span] = _naming(start)
            return size

        request.s = self._session.id
        if start is not None:
            start.s = request.s
        self._journal.write(write, request)

    def _write(self, current: OpenSegment, record: SessionRecord) -> int:
        if type(record) is Start:
            size = self._append(current, [record])
            current.starts[record.span] = _naming(record)
            return size
        if type(record) is End:
            if current.starts.pop(record.span, None) == _naming(record):
                record = replace(record, step=0, tag="span", name="", trace="", at=0, parent=None)
            return self._append(current, [record])
        if type(record) is Closed:
            record.may_have_children = self.may_have_children or self._session.process != self._process
        if not is_failure(record):
            return self._append(current, [record])
        # Listed first, so that a kill cannot leave a failure that retention takes for an ordinary record.
        size = self._list_as_failed(current, is_repeat=isinstance(record, Failure) and bool(record.like))
        size += self._append(current, [record])
        self._has_just_failed = True
        return size

    @property
    def _process(self) -> str:
        return self._journal.presence.name

    def _append(self, current: OpenSegment, records: list[Record]) -> int:
        session, journal = self._session, self._journal
        if lost := journal.lost:
            records = [Notice(s=session.id, text=f"{lost} records could not be written"), *records]
        if session.id in current.sessions:
            current.append(data := _encode_lines(records))
        else:
            opened = Opened(s=session.id, info=session, nth=self._segments_used)
            current.append(data := _encode_lines([opened, *records]))
            self._enter(current)
        journal.lost -= lost
        return len(data)

    def _enter(self, current: OpenSegment) -> None:
        if self._session.id in current.sessions:
            return  # A signal handler's record came first.
        current.sessions.add(self._session.id)
        self._segments_used += 1
        self._first = self._first or (current.segment, current.status.st_mtime_ns)
        self._unlisted.append(current.segment)
        if self._has_just_failed and not self._session.root:
            # The end of a failed request may fall in the next segment.
            self._has_just_failed = False
            self._list_as_failed(current, is_repeat=True)

    def _list_as_failed(self, current: OpenSegment, *, is_repeat: bool) -> int:
        """In this segment and those that led up to it. Returns the most that the lists can have grown by."""
        name, size = self._session.id, 0
        if is_repeat and name in current.failed:
            return 0
        with ignoring_os_errors:
            if name == self._journal.name:
                store.append(self._journal.launch / store.ROOT_FAILED_FILE, b"")
            line = segments.failure_line(name, current.size)
            store.append(current.segment.beside(segments.FAILED), line)
            size += len(line) if current.failed else BLOCK_BYTES
            current.failed.add(name)
            self._journal.latest_failed = current.segment
            while self._unlisted:
                segment = self._unlisted.pop()
                if segment != current.segment and os.access(segment.path, os.F_OK):
                    store.append(segment.beside(segments.FAILED), segments.failure_line(name))
                    size += BLOCK_BYTES
        return size


def _naming(step: StepRecord) -> tuple[object, ...]:
    return step.s, step.step, step.tag, step.name, step.trace, step.at, step.parent


def _write_root(launch: Path, root: Session) -> None:
    try:
        store.append(
            launch / store.ROOT_FILE, segments.HEADER + _encode_lines([Opened(s=root.id, info=root)])
        )
    except OSError as error:
        if is_from_system(error):
            (launch / store.ROOT_FILE).unlink(missing_ok=True)
        raise
    if not root.replay_of:
        with ignoring_os_errors:
            store.note_latest(launch)


def _keep_whole_if_all_failed(ended: OpenSegment) -> None:
    """Marks the segment so that retention does not copy it: a copy would be no smaller."""
    if ended.failed and ended.failed >= ended.sessions:
        with ignoring_os_errors:
            os.rename(ended.segment.beside(segments.FAILED), ended.segment.beside(segments.KEPT))


def report_unwritable(folder: Path, error: OSError) -> None:
    faults.notice(
        f"cannot write to {folder}: {error.strerror}; steps are being lost (AGENTLOG_DIR moves the store)",
        about=_WRITING,
    )
