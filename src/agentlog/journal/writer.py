"""Appends a session's records to its segments: one write a record, with no buffer and no thread."""

from __future__ import annotations

import contextlib
import os
import time
from collections.abc import Mapping
from pathlib import Path

import msgspec
from msgspec import Raw

from agentlog import faults
from agentlog.journal import store
from agentlog.journal.liveness import Presence, close_if_same, hold
from agentlog.journal.parts import PartTable, Redactor, Split
from agentlog.journal.quota import BLOCK_BYTES, Quota
from agentlog.journal.records import FORMAT, Closed, Failure, Header, Notice, Record, Request, Session
from agentlog.locking import step_lock

SEGMENT_BYTES = 32_000_000
MAX_OPEN_SEGMENTS = 16
RETRY_SECONDS = 1.0

_ENTRY_BYTES = 256
_WRITING = "writing to the store"
_MAY_BE_BAD_NEWS = (Failure, Closed)
_encode_lines = msgspec.json.Encoder().encode_lines


class Journal:
    """One process's share of a launch folder."""

    def __init__(self, launch: Path, max_bytes: int) -> None:
        self.launch = launch
        self.name = store.root_id(launch)
        self.presence = Presence(launch)
        self.segment_bytes = min(SEGMENT_BYTES, max_bytes // 32)
        self.quota = Quota(store.store_of(launch), max_bytes)
        self._has_existed = os.path.isdir(launch)
        self.open_writers: dict[SessionWriter, None] = {}

    def prepare(self) -> None:
        """Makes the launch folder, again if need be, but never brings back a folder of the program's."""
        if not self.presence.is_held():
            if self._has_existed and not os.path.isdir(self.launch):
                faults.notice(f"{self.launch} was deleted; earlier steps are gone", about=_WRITING)
            store.create_launch(self.launch, with_parents=not self._has_existed)
            self._has_existed = True
            self.presence.hold()
            self.quota.spend(BLOCK_BYTES)

    def admit(self, writer: SessionWriter) -> None:
        """Sessions that are never ended must not use up the program's file descriptors."""
        self.open_writers[writer] = None
        if len(self.open_writers) > MAX_OPEN_SEGMENTS:
            next(iter(self.open_writers)).release()

    def let_go(self) -> None:
        """Closes this process's descriptors."""
        for writer in list(self.open_writers):
            writer.release()
        self.presence.let_go()


class SessionWriter:
    def __init__(self, journal: Journal, session: Session) -> None:
        self._journal = journal
        self._session = session
        self._number = 0
        self._size = 0
        self._allowance = 0
        self._parts: PartTable | None = None
        """None until a segment is begun, and again once it can no longer be trusted."""
        self._file: tuple[int, os.stat_result] | None = None
        self._marked = 0
        """The last segment that was marked as holding a failure."""
        self._lost = 0
        self._retry_at = 0.0
        self.may_have_children = False

    @property
    def has_written(self) -> bool:
        return self._number > 0

    def segments(self) -> list[Path]:
        numbers = range(1, self._number + 1)
        return [store.segment_path(self._journal.launch, self._session.id, number) for number in numbers]

    def begin(self) -> None:
        self.may_have_children = True
        with step_lock:
            self._ready()

    def write(self, record: Record) -> None:
        line = _encode_lines((record,))
        with step_lock:
            if self._ready() is not None:
                if type(record) in _MAY_BE_BAD_NEWS and self._marked != self._number and _is_bad_news(record):
                    self._marked = self._number
                    with contextlib.suppress(OSError):
                        store.mark_failed(self._path())
                self._append(line)

    def write_request(
        self, request: Request, body: Mapping[str, Raw], redact: Redactor, split: Split | None = None
    ) -> None:
        with step_lock:
            if (table := self._ready()) is None:
                return
            try:
                lines = _encode_lines([*table.store(request, body, redact, split), request])
                # Every segment holds a history anew, so a large one must not fill it by itself.
                self._allowance = max(self._allowance, len(lines))
                self._append(lines)
            except BaseException:
                self._parts = None  # It may now list parts that were never written.
                raise

    def release(self) -> None:
        """Closes the file; a later write opens it again."""
        with step_lock:
            file, self._file = self._file, None
            self._journal.open_writers.pop(self, None)
            if file is not None:
                close_if_same(*file)

    def _ready(self) -> PartTable | None:
        """The table of a segment that can take a record, or None when the record must be lost."""
        if self._size > self._journal.segment_bytes + self._allowance:
            self._parts = None
        if self._parts is not None and self._still_open():
            return self._parts
        if time.monotonic() < self._retry_at:
            self._lost += 1
            return None
        try:
            self.release()
            if self._parts is None or not self._reopen():
                self._begin_segment()
        except OSError as error:
            self._give_up(error)
        return self._parts

    def _still_open(self) -> bool:
        if (file := self._file) is None:
            return False
        try:
            now, opened = os.fstat(file[0]), file[1]
        except OSError:
            return False
        return now.st_nlink > 0 and now.st_ino == opened.st_ino and now.st_dev == opened.st_dev

    def _reopen(self) -> bool:
        try:
            self._open(0)
        except FileNotFoundError:
            return False
        return True

    def _begin_segment(self) -> None:
        self._journal.prepare()
        self._journal.quota.spend(BLOCK_BYTES + _ENTRY_BYTES)
        if self._file is not None:
            return  # A notice or a signal handler has begun one in the meantime.
        # No table until the header is written, so that a signal handler's record cannot come before it.
        self._parts, self._size, self._allowance = None, 0, 0
        while self._file is None:
            self._number += 1
            try:
                self._open(os.O_CREAT | os.O_EXCL)
            except FileExistsError:
                continue
        opening: list[Record] = [Header(format=FORMAT, session=self._session)]
        if self._lost:
            opening.append(Notice(text=f"{self._lost} records could not be written"))
        if self._append(_encode_lines(opening)):
            self._parts, self._lost = self._parts or PartTable(), 0
        elif time.monotonic() < self._retry_at:
            self._path().unlink()  # Or a full disk would gain an empty file at each retry.
            self._number -= 1

    def _open(self, flags: int) -> None:
        descriptor = store.open_private(self._path(), os.O_WRONLY | os.O_APPEND | flags)
        self._file = descriptor, os.fstat(descriptor)
        hold(descriptor)
        self._journal.admit(self)

    def _path(self) -> Path:
        return store.segment_path(self._journal.launch, self._session.id, self._number)

    def _append(self, lines: bytes) -> bool:
        size = len(lines)
        try:
            while lines and self._file is not None:
                written = os.write(self._file[0], lines)
                self._size += written
                lines = lines[written:]
        except OSError as error:
            self._give_up(error)
        self._journal.quota.spend(size - len(lines))
        return not lines

    def _give_up(self, error: OSError) -> None:
        self._parts = None
        self._lost += 1
        self._retry_at = time.monotonic() + RETRY_SECONDS
        self.release()
        report_unwritable(store.store_of(self._journal.launch), error)


def _is_bad_news(record: Record) -> bool:
    return not isinstance(record, Closed) or bool(record.exit_code or record.signal or record.timeout)


def report_unwritable(folder: Path, error: OSError) -> None:
    faults.notice(
        f"cannot write to {folder}: {error.strerror}; steps are being lost (AGENTLOG_DIR moves the store)",
        about=_WRITING,
    )
