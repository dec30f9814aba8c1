"""Appends a session's records to its segments: one write a record, with no buffer and no thread."""

from __future__ import annotations

import os
import threading
import time
from collections.abc import Mapping
from pathlib import Path

import msgspec
from msgspec import Raw

from agentlog import faults
from agentlog.journal import store
from agentlog.journal.liveness import Presence, close_if_same
from agentlog.journal.parts import PartTable, Redactor
from agentlog.journal.records import FORMAT, Header, Notice, Record, Request, Session

SEGMENT_BYTES = 32_000_000
MAX_OPEN_SEGMENTS = 16
RETRY_SECONDS = 1.0

_encode_lines = msgspec.json.Encoder().encode_lines


class Journal:
    """One process's share of a launch folder."""

    def __init__(self, launch: Path, max_bytes: int) -> None:
        self.launch = launch
        self.name = store.root_id(launch)
        self.presence = Presence(launch)
        self.segment_bytes = min(SEGMENT_BYTES, max_bytes // 8)
        # Re-entrant, since a signal handler or a finalizer may record a step in the middle of a write.
        self.lock = threading.RLock()
        self.open_writers: dict[SessionWriter, None] = {}

    def admit(self, writer: SessionWriter) -> None:
        """Sessions that are never ended must not use up the program's file descriptors."""
        self.open_writers[writer] = None
        if len(self.open_writers) > MAX_OPEN_SEGMENTS:
            next(iter(self.open_writers)).release()

    def let_go(self) -> None:
        """Closes this process's descriptors, without the lock: after a fork nobody will release it."""
        self.lock = threading.RLock()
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
        self._lost = 0
        self._retry_at = 0.0

    @property
    def has_written(self) -> bool:
        return self._number > 0

    def begin(self) -> None:
        with self._journal.lock:
            self._ready()

    def write(self, record: Record) -> None:
        line = _encode_lines((record,))
        with self._journal.lock:
            if self._ready() is not None:
                self._append(line)

    def write_request(self, request: Request, body: Mapping[str, Raw], redact: Redactor) -> None:
        with self._journal.lock:
            if (table := self._ready()) is None:
                return
            try:
                lines = _encode_lines([*table.store(request, body, redact), request])
                # Every segment holds a history anew, so a large one must not fill it by itself.
                self._allowance = max(self._allowance, len(lines))
                self._append(lines)
            except BaseException:
                self._parts = None  # It may now list parts that were never written.
                raise

    def release(self) -> None:
        """Closes the file; a later write opens it again."""
        with self._journal.lock:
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
        if self._file is None:
            return False
        try:
            now = os.fstat(self._file[0])
        except OSError:
            return False
        return now.st_nlink > 0 and os.path.samestat(now, self._file[1])

    def _reopen(self) -> bool:
        try:
            self._open(0)
        except FileNotFoundError:
            if not self._journal.launch.exists():
                faults.notice(f"{self._journal.launch} was deleted; earlier steps are gone")
            return False
        return True

    def _begin_segment(self) -> None:
        store.create_launch(self._journal.launch)
        self._journal.presence.hold()
        while self._file is None:
            self._number += 1
            try:
                self._open(os.O_CREAT | os.O_EXCL)
            except FileExistsError:
                continue
        self._parts, self._size, self._allowance = PartTable(), 0, 0
        opening: list[Record] = [Header(format=FORMAT, session=self._session)]
        if self._lost:
            opening.append(Notice(text=f"{self._lost} records could not be written"))
        if self._append(_encode_lines(opening)):
            self._lost = 0

    def _open(self, flags: int) -> None:
        descriptor = store.open_private(self._path(), os.O_WRONLY | os.O_APPEND | flags)
        self._file = descriptor, os.fstat(descriptor)
        self._journal.admit(self)

    def _path(self) -> Path:
        return store.segment_path(self._journal.launch, self._session.id, self._number)

    def _append(self, lines: bytes) -> bool:
        try:
            while lines and self._file is not None:
                written = os.write(self._file[0], lines)
                self._size += written
                lines = lines[written:]
        except OSError as error:
            self._give_up(error)
        return not lines

    def _give_up(self, error: OSError) -> None:
        self._parts = None
        self._lost += 1
        self._retry_at = time.monotonic() + RETRY_SECONDS
        self.release()
        report_unwritable(store.store_of(self._journal.launch), error)


def report_unwritable(folder: Path, error: OSError) -> None:
    faults.notice(
        f"cannot write to {folder}: {error.strerror}; steps are being lost (AGENTLOG_DIR moves the store)",
        about="writing to the store",
    )
